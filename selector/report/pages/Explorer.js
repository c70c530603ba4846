// The search, the map and the table. The page's address holds the filters and the order, so that the browser's Back,
// a reload and a link all show the same view. `page` has:
//
//   items     each with `words`, the lower-case text that a search looks at
//   noun      what an item is, and `hint`, what can be searched
//   filters   each `{value, label, accepts(item)}`. The first accepts all
//   columns   each `{key, label, width, className, compare(a, b), fill(cell, item)}`. The first is the default order.
//             The one without `fill` has the item's `name`, which opens `showDetails(cell, item)`
//   isIn(item, place), and `mapOf(items, view)`, which gives `{parts, describe, showCaption(element)}`
function explore(page) {
  const sorted = new Map();
  let view, matching;

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    view = {search: given.get("search") ?? "", place: given.getAll("in"), isReversed: given.has("reversed"),
            filter: page.filters.find(filter => filter.value === given.get("status")) ?? page.filters[0],
            column: page.columns.find(column => column.key === given.get("sort")) ?? page.columns[0]};
    byId("search").value = view.search;
    show();
  }

  function change(settings, how = "replaceState") {
    Object.assign(view, settings);
    const address = new URLSearchParams([
      ["search", view.search], ["status", view.filter.value], ...view.place.map(name => ["in", name]),
      ["sort", view.column === page.columns[0] ? "" : view.column.key], ["reversed", view.isReversed ? "1" : ""],
    ].filter(([, value]) => value));
    try {
      history[how](null, "", "#" + address);
    } catch {
      // A CI service may show the page in a frame that has no history.
    }
    show();
  }

  function addRow(item) {
    const row = add(byId("rows"), "tr", "", "row");
    for (const column of page.columns) {
      const cell = add(row, "td", "", column.className);
      if (column.fill) column.fill(cell, item);
      else addOpener(cell, "code", item.name, () => {
        const details = Object.assign(document.createElement("tr"), {className: "details"});
        page.showDetails(Object.assign(add(details, "td"), {colSpan: page.columns.length}), item);
        row.after(details);
        return details;
      });
    }
    return row;
  }

  function showMap() {
    const {parts, describe, showCaption} = page.mapOf(matching, view);
    byId("figure").hidden = parts.length === 0;
    byId("caption").replaceChildren();
    showCaption(byId("caption"));
    drawTreemap(byId("map"), parts, describe, place => {
      if (JSON.stringify(place) !== JSON.stringify(view.place)) change({place}, "pushState");
    });
  }

  function show() {
    const {column, filter, place} = view, words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
    const direction = view.isReversed ? -1 : 1, order = column.key + direction;
    if (!sorted.has(order)) sorted.set(order, [...page.items].sort((a, b) => direction * column.compare(a, b)));
    matching = sorted.get(order).filter(item =>
      filter.accepts(item) && words.every(word => item.words.includes(word)) && page.isIn(item, place));

    byId("status").value = filter.value;
    byId("count").textContent = `${figureOf(matching.length)} of ${counted(page.items.length, page.noun)}`;
    Object.assign(byId("place"), {hidden: place.length === 0, title: visible(`Stop showing only ${labelOf(place)}`)});
    byId("place").replaceChildren();
    add(byId("place"), "span", labelOf(place));
    byId("nothing").hidden = matching.length > 0;
    byId("table").hidden = matching.length === 0;
    for (const each of page.columns)
      each.head.setAttribute("aria-sort", each !== column ? "none" : view.isReversed ? "descending" : "ascending");
    byId("rows").replaceChildren();
    byId("end").replaceChildren();
    showMap();
    addList(byId("end"), matching, 100, addRow);
  }

  byId("explorer").hidden = page.items.length === 0;
  byId("search").placeholder = page.hint;
  byId("search").setAttribute("aria-label", page.hint);
  for (const {value, label} of page.filters) add(byId("status"), "option", label).value = value;
  for (const column of page.columns) {
    column.head = Object.assign(add(byId("heads"), "th", "", column.className), {scope: "col"});
    column.head.style.width = column.width ?? "";
    add(column.head, "button", column.label).onclick = () =>
      change({column, isReversed: column === view.column ? !view.isReversed : Boolean(column.isLargestFirst)});
  }
  byId("search").oninput = event => change({search: event.target.value});
  byId("status").onchange = event => change({filter: page.filters[event.target.selectedIndex]});
  // These two buttons hide themselves, so they pass the focus on.
  byId("place").onclick = () => {
    change({place: []}, "pushState");
    (byId("map").firstChild ?? byId("search")).focus();
  };
  byId("reset").onclick = () => {
    change({search: byId("search").value = "", filter: page.filters[0], place: []});
    byId("search").focus();
  };
  window.onpopstate = readAddress;
  window.onresize = showMap;
  readAddress();
}
