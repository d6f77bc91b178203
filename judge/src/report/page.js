// Gives each case its problem's viewer when the case is first opened.
"use strict";

// Runs inside the frame. The case and the viewer arrive as data, so no text of theirs is ever parsed as HTML.
function hostViewer() {
  addEventListener(
    "message",
    ({ data }) => {
      globalThis.judgeCase = data.judgeCase;
      const script = document.createElement("script");
      script.textContent = data.viewer;
      document.head.append(script);
      const root = document.documentElement;
      const reportHeight = () => parent.postMessage(root.getBoundingClientRect().height, "*");
      new ResizeObserver(reportHeight).observe(root);
      // A frame out of sight gets no resize events, and would make the page jump when scrolled to.
      if (root.clientWidth > 0) reportHeight();
    },
    { once: true },
  );
}

const TALLEST_VIEWER = 4000;

function showViewer(details) {
  if (!details.open || details.querySelector("iframe")) return;
  const frame = document.createElement("iframe");
  const judgeCase = JSON.parse(details.dataset.case);
  const viewer = details.closest(".problem").dataset.viewer;
  frame.title = `Viewer for ${judgeCase.name}`;
  frame.sandbox = "allow-scripts";
  // The closing tag is split so that it does not end the script that this file is inlined in.
  frame.srcdoc = `<meta name="color-scheme" content="light dark"><script>(${hostViewer})()<` + "/script>";
  frame.addEventListener("load", () => frame.contentWindow.postMessage({ judgeCase, viewer }, "*"), { once: true });
  addEventListener("message", ({ source, data }) => {
    if (source === frame.contentWindow && Number.isFinite(data)) {
      frame.style.height = `${Math.min(Math.ceil(data), TALLEST_VIEWER)}px`;
    }
  });
  details.querySelector(".body").append(frame);
}

for (const details of document.querySelectorAll("details.case[data-case]")) {
  details.addEventListener("toggle", () => showViewer(details));
  showViewer(details);
}
