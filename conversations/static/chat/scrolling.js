// Follow the answer while the reader is at the end, and never move them once they have left it.

import { $ } from "./core.js";

const scroller = $("#scroller");
const NEAR = 24;
let following = true;
let lastTop = 0;
let lastHeight = 0;

const gap = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;

export function toEnd() {
  following = true;
  settle();
}

/** Add something above, leaving what the reader sees where it is. */
export function keepingPlace(change) {
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  change();
  scroller.scrollTop = scroller.scrollHeight - fromEnd;
}

function noteScroll() {
  const movedUp = scroller.scrollTop < lastTop;
  // Shrinking content, such as a card that was approved, moves the view up too.
  if (movedUp && gap() > 1 && scroller.scrollHeight >= lastHeight) following = false;
  else if (scroller.scrollTop > lastTop && gap() < NEAR) following = true;
  [lastTop, lastHeight] = [scroller.scrollTop, scroller.scrollHeight];
  $("#to-end").hidden = following || gap() < NEAR;
}

function settle() {
  if (following) scroller.scrollTop = lastTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  noteScroll();
}

scroller.addEventListener("scroll", noteScroll, { passive: true });
// Unfolding something is reading it: it must not slide away under the pointer.
scroller.addEventListener("click", ({ target }) => {
  if (target.closest("summary")) following = false;
});
const resizes = new ResizeObserver(settle);
resizes.observe(scroller);
resizes.observe(scroller.firstElementChild);
