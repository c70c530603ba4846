// Draws parts, each `{path, weight, tone}`, as nested tiles. A path is a list of names that end with their separators,
// such as ["src/", "a.cpp"]. What is too small to see shares a tile, so the map's area limits the number of tiles.
//
// `describe(parts)` gives a tile's `{figure, brief, details}`, where `brief` stands in for a figure that does not fit.
// `pick(path)` is called when a tile is chosen.
function drawTreemap(map, allParts, describe, pick) {
  const smallestArea = 400, lineHeight = 18, letterWidth = 7.5;
  const weightOf = parts => sumOf(parts, part => part.weight);

  function childrenOf(node, area) {
    const depth = node.path.length, children = [], small = [];
    for (const [name, parts] of groupBy(node.parts, part => part.path[depth])) {
      const weight = weightOf(parts);
      (weight / node.weight * area < smallestArea ? small : children).push({name, parts, weight});
    }
    if (small.length === 1) children.push(small.pop());
    children.sort((a, b) => b.weight - a.weight);
    for (const child of children) {
      child.path = child.name === undefined ? node.path : [...node.path, child.name];
      child.name ??= node.name;
      // A folder that holds nothing but another folder shares its heading.
      for (let at = depth + 1; sharesFolder(child.parts, at); ++at) {
        child.path.push(child.parts[0].path[at]);
        child.name += child.path[at];
      }
      child.isFolder = child.parts.some(part => part.path.length > child.path.length);
    }
    if (small.length)
      children.push({name: children.length ? `${figureOf(small.length)} more` : "Too many to draw", isRest: true,
                     path: node.path, parts: small.flatMap(child => child.parts), weight: weightOf(small)});
    return children;
  }

  const sharesFolder = (parts, at) => parts.every(part => part.path.length > at + 1 && part.path[at] === parts[0].path[at]);

  // Halves the list by weight and the box along its longer side, which keeps tiles near square.
  function layOut(nodes, x, y, width, height) {
    if (nodes.length === 0) return;
    if (nodes.length === 1) return addTile(nodes[0], x, y, width, height);
    const all = weightOf(nodes);
    let cut = 1, first = nodes[0].weight;
    while (cut < nodes.length - 1 && first + nodes[cut].weight / 2 < all / 2) first += nodes[cut++].weight;
    const [dx, dy] = width > height ? [width * first / all, 0] : [0, height * first / all];
    layOut(nodes.slice(0, cut), x, y, dx || width, dy || height);
    layOut(nodes.slice(cut), x + dx, y + dy, width - dx, height - dy);
  }

  function addTile(node, x, y, width, height) {
    if (width < 3 || height < 3) return;
    const isOpen = node.isFolder && width > 80 && height > 3 * lineHeight;
    const tones = [...groupBy(isOpen ? [] : node.parts, part => part.tone)].sort(([a], [b]) => alphabetically(a, b));
    const tile = add(map, "button", "", "tile " + (isOpen ? "folder" : tones.length > 1 ? "mixed" : tones[0][0]));
    if (tones.length > 1) {
      const bands = add(tile, "div", "", "bands");
      for (const [tone, parts] of tones) add(bands, "div", "", "band " + tone).style.flexGrow = 100 * weightOf(parts) / node.weight;
    }
    const {figure, brief, details} = describe(node.parts);
    const fits = figure.length * letterWidth < (isOpen ? width / 2 : width - 10);
    if (width > 36 && height > lineHeight) add(tile, "span", labelOf([node.name]), "name");
    if (isOpen || (width > 36 && height > 2 * lineHeight)) add(tile, "span", fits ? figure : brief, "figure");
    tile.title = visible(`${node.isRest ? node.name : labelOf(node.path)}: ${details}`);
    tile.setAttribute("aria-label", tile.title);
    Object.assign(tile, {tabIndex: -1, key: JSON.stringify(node.path), onclick: () => pick(node.path)});
    Object.assign(tile.style, {left: x + "px", top: y + "px", width: width + "px", height: height + "px"});
    if (!isOpen) return;
    const inner = [width - 6, height - lineHeight - 5];
    layOut(childrenOf(node, inner[0] * inner[1]), x + 3, y + lineHeight + 2, ...inner);
  }

  const focused = map.contains(document.activeElement) ? document.activeElement.key : null;
  const width = map.clientWidth, height = map.clientHeight;
  map.replaceChildren();
  layOut(childrenOf({path: [], parts: allParts, weight: weightOf(allParts)}, width * height), 0, 0, width, height);

  // The whole map is one stop for the Tab key, and the arrow keys move inside it.
  const tiles = [...map.children];
  let current = tiles.find(tile => tile.key === focused) ?? tiles[0];
  if (!current) return;
  current.tabIndex = 0;
  if (focused) current.focus({preventScroll: true});
  map.onkeydown = event => {
    const at = tiles.indexOf(event.target);
    const next = {ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: tiles.length - 1}[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    current.tabIndex = -1;
    current = tiles[next] ?? event.target;
    current.tabIndex = 0;
    current.focus();
  };
}

const labelOf = path => path.join("").replace(/(: |\.)$/, "");
const isInside = (path, place) => place.every((name, depth) => path[depth] === name);
