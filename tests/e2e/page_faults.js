// The body of a function that lists what is wrong with the page as it is now. See browsers.py.
const faults = performance.getEntriesByType("resource").map(entry => `loaded ${entry.name}`);
const shown = selector => [...document.querySelectorAll(selector)].filter(element => element.checkVisibility());
const report = (what, element) => faults.push(`${what}: ${element.outerHTML.slice(0, 150)}`);
const boxOf = element => element.getBoundingClientRect();

for (const element of shown("#broken")) report("error", element);
for (const element of document.querySelectorAll("main img, main script, main i, main a")) report("markup", element);
if (document.scripts.length !== 2 || !document.querySelector("#status option")) faults.push("the script did not run");
if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("it scrolls sideways");

for (const row of shown("tr")) {
  const cells = [...row.cells];
  for (const [index, cell] of cells.entries()) {
    if (cell.scrollWidth > cell.clientWidth + 1) report("text leaves its cell", cell);
    for (const other of cells.slice(0, index)) {
      const a = boxOf(cell), b = boxOf(other);
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
        report("cells overlap", cell);
    }
  }
}
for (const element of shown(".number, th, .badge")) {
  const range = document.createRange();
  range.selectNodeContents(element);
  if (range.getBoundingClientRect().height > 30) report("broken into lines", element);
}
for (const label of shown(".tile > span")) {
  const own = boxOf(label), tile = boxOf(label.parentElement);
  if (own.right > tile.right + 1 || own.bottom > tile.bottom + 1 ||
      (label.scrollWidth > label.clientWidth && getComputedStyle(label).textOverflow !== "ellipsis"))
    report("cut without a mark", label.parentElement);
}

// As WCAG 2 defines the contrast.
function luminance(colour) {
  const [r, g, b] = colour.match(/[\d.]+/g).map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
for (const element of shown("main *").filter(element => element.firstChild?.nodeType === Node.TEXT_NODE)) {
  let behind = element;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  const ratio = luminance(getComputedStyle(element).color) / luminance(getComputedStyle(behind).backgroundColor);
  if (Math.max(ratio, 1 / ratio) < 4.5) report("low contrast", element);
}
return faults;
