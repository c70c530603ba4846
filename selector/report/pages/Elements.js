// The elements that both pages are made of. Text from the data is only ever set as text.
const byId = id => document.getElementById(id);
window.onerror = message => Object.assign(byId("broken"), {hidden: false, textContent: `This page is incomplete: ${message}`});
const data = JSON.parse(byId("data").textContent);

const figureOf = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${figureOf(count)} ${noun}${count === 1 ? "" : "s"}`;
const sumOf = (list, measure) => list.reduce((sum, item) => sum + measure(item), 0);
const alphabetically = new Intl.Collator("en", {numeric: true}).compare;

// Spells out the characters that are invisible, or that would turn the text after them around.
const visible = text => String(text).replace(/[\0-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g,
                                             c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

function groupBy(list, keyOf) {
  const groups = new Map();
  for (const item of list) {
    const key = keyOf(item), group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== "") element.textContent = visible(text);
  if (className) element.className = className;
  return element;
}

function addTotal(figure, label, tone = "") {
  const box = add(byId("totals"), "div", "", tone);
  add(box, "b", figure);
  add(box, "span", label);
}

// Shows `step` items at a time. `show` gives the element that it has added, and the button for more goes into `end`.
function addList(end, items, step, show) {
  let shown = 0, more;
  const extend = () => {
    const added = items.slice(shown, shown += step).map(show);
    more?.remove();
    if (shown < items.length) {
      more = add(end, "button", `Show more (${figureOf(items.length - shown)} left)`, "more");
      more.onclick = () => {
        const first = extend();
        (first.querySelector("button") ?? Object.assign(first, {tabIndex: -1})).focus();
      };
    }
    return added[0];
  };
  extend();
}

// A button that opens and closes the element that `open` makes.
function addOpener(parent, tag, text, open) {
  const button = add(parent, "button", "", "opener");
  add(button, tag, text);
  let opened = null;
  button.setAttribute("aria-expanded", false);
  button.onclick = () => {
    opened?.remove();
    opened = opened ? null : open();
    button.setAttribute("aria-expanded", opened !== null);
  };
}

function showHeading(subject) {
  document.title = byId("title").textContent = visible(data.project ? `${subject} in ${data.project}` : subject);
  addList(byId("notes"), data.notes, 4, note => add(byId("notes"), "p", note, "note"));
}
