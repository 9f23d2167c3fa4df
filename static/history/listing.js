// A filtered table, a page at a time.
import { get } from "../shell/api.js";
import { chosen, follow, fromAddress } from "./filters.js";
import { number, table } from "./parts.js";
import { say } from "./state.js";

const PAGE = 25;
const pager = document.getElementById("pager");
const [range, newer, older] = pager.children;
const page = () => Math.min(Math.max(parseInt(fromAddress("page")) || 1, 1), 1e6);

/** `query` turns the form's values into the API's. `whenNone` explains a list that is empty with no filter. */
export function startListing({ path, columns, query = (values) => values, whenNone }) {
  function fetch(values) {
    return get(`${path}?${new URLSearchParams({ ...query(values), limit: PAGE, offset: (page() - 1) * PAGE })}`, 30000);
  }

  function show({ items, count }) {
    const first = (page() - 1) * PAGE;
    document.getElementById("results").replaceChildren(items.length ? table(columns, items) : "");
    if (items.length) say("");
    else if (count) say("There is no such page.");
    else if (Object.keys(chosen()).length) say(`No ${path} match`, "Change or clear the filters.");
    else say(`No ${path} yet`, whenNone);
    pager.hidden = !count;
    range.textContent = items.length ? `${number(first + 1)}–${number(first + items.length)} of ${number(count)}` : "";
    [newer.disabled, older.disabled] = [!first, first + PAGE >= count];
    newer.onclick = () => turn(Math.min(page() - 1, Math.ceil(count / PAGE)));
    older.onclick = () => turn(page() + 1);
  }

  function turn(to) {
    go({ page: to });
    window.scrollTo(0, 0);
  }

  const go = follow(fetch, show, `The ${path} could not be loaded`);
}
