// Tool cards and their tables, in the chat and in the approvals inbox.

import { $, $$, actions, copy, openForm, parse, quietly, regularly, request, speak, toast, words } from "./core.js";
import { refreshSidebar } from "./frame.js";

export const AT_WORK = '.call:is([data-status="queued"], [data-status="running"])';

/** Put a card in place of its older self, or else in `list`. */
export function placeCard(card, list) {
  const { execution, version, status } = card.dataset;
  const old = $(`.call[data-execution="${execution}"]`);
  if (!old) {
    // Calls that run side by side report in any order.
    const next = $$(".call", list).find((other) => other.dataset.created > card.dataset.created);
    list?.insertBefore(card, next ?? null);
  } else {
    const age = version - old.dataset.version;
    if (age < 0 || (age === 0 && status === old.dataset.status)) return;
    const hadFocus = old.contains(document.activeElement);
    keepUnfolded(old, card);
    old.replaceWith(card);
    if (hadFocus) $(".action, summary", card).focus({ preventScroll: true });
  }
  if ($(".action", card) && status !== old?.dataset.status) speak($("header", card).textContent);
}

/** What the reader has unfolded stays so, and a batch's receipt stays on its page. */
function keepUnfolded(old, card) {
  const [before, after] = [old, card].map((each) => $("details[data-keep]", each));
  if (!before?.open || !after) return;
  after.open = true;
  const rows = $("page-part", before);
  if (!rows) return;
  $("page-part", after)?.replaceWith(rows);
  rows.load().catch(quietly);
}

async function refreshCard(card) {
  placeCard(parse(await request(`/parts/executions/${card.dataset.execution}/`)).firstElementChild);
}

async function act(button, verb, body) {
  const card = button.closest(".call");
  const row = button.closest("tr[data-execution]"); // one row of a batch
  try {
    await request(`/api/executions/${(row ?? card).dataset.execution}/${verb}/`, body);
  } finally {
    // Also when somebody else was quicker: the card then shows what they decided.
    await Promise.all([row?.closest("page-part").load(), refreshCard(card), refreshSidebar()]);
  }
}

Object.assign(actions, {
  decide: (button) => act(button, button.value, {}),
  settle: (button) => act(button, "settle", { outcome: button.value }),
  sort(button) {
    const order = button.parentElement.ariaSort; // none, ascending, descending, and round again
    const sort = order === "descending" ? "" : button.value;
    return button.closest("page-part").load({ sort, descending: order === "ascending" ? 1 : "", offset: 0 });
  },
  filterRows(button) {
    const receipt = $("details[data-keep]", button.closest(".call"));
    receipt.open = true;
    return $("page-part", receipt).load({ status: button.value, offset: 0 });
  },
  copyCode: (button) => copy($("code", button.closest("pre, details")).textContent),
  openProposal(button) {
    const question = button.closest(".turn")?.querySelector(".question").textContent ?? "";
    openForm("proposal", button.value, { title: question.slice(0, 100) });
  },
  async propose(form) {
    await request("/api/saved-queries/proposals/", { result_id: form.subject, title: form.elements.title.value });
    form.closest("dialog").close();
    toast(words("proposed"));
  },
});

// The inbox has no socket.
if (!$("#chat")) regularly(2, () => Promise.all($$(AT_WORK).map(refreshCard)));
