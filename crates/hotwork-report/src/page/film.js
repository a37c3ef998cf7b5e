// Shows where the run is under the playing film, and lets a click on a step go there.
// Users' text only ever reaches the page through textContent.
(() => {
  const video = document.querySelector("video");
  const readout = document.querySelector(".readout");
  const { perSecond, frames, steps } = JSON.parse(readout.dataset.frames);
  const rows = [...document.querySelectorAll("[data-film]")];
  const show = () => {
    const index = Math.min(frames.length - 1, Math.floor(video.currentTime * perSecond + 1e-3));
    const [time, step, core] = frames[index];
    [time, steps[step] ?? "", core].forEach((text, i) => (readout.children[i].textContent = text));
    rows.forEach((row, i) => row.classList.toggle("playing", i === step));
  };
  const follow = () => {
    show();
    if (!video.paused) requestAnimationFrame(follow);
  };
  video.addEventListener("play", follow);
  video.addEventListener("seeked", show);
  for (const row of rows) {
    row.addEventListener("click", () => {
      video.currentTime = Number(row.dataset.film);
      video.scrollIntoView({ behavior: "smooth", block: "center" });
      video.play();
    });
  }
  document.body.classList.add("seeks");
  show();
})();
