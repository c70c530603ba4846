// The dead-code page. DeadCodeHtml.cpp writes its data.
const {findings} = data;
const groups = groupBy(findings, finding => finding.group);
const files = new Map();
for (const finding of findings) {
  for (const passage of finding.passages) {
    if (!files.has(passage.file))
      files.set(passage.file, {path: passage.file.match(/[^/]*\/|[^/]+/g), isDead: [], countedIn: []});
    Object.assign(passage, {finding, in: files.get(passage.file)});
    if (finding.status === "dead")
      for (let line = passage.first; line <= passage.last; ++line) passage.in.isDead[line] = true;
  }
  finding.definition = finding.passages[0];
  finding.words = [finding.name, ...finding.passages.map(({file, line}) => `${file}:${line}`)].join(" ").toLowerCase();
}

// The lines of those findings that have this status, as parts of the map. A line counts once, and for the file that it
// is in. A dead method in a test-only class counts as dead.
let round = 0;
function linesOf(list, status) {
  ++round;
  return list.filter(finding => finding.status === status).flatMap(finding => finding.passages).map(passage => {
    const {path, isDead, countedIn} = passage.in;
    let weight = 0;
    for (let line = passage.first; line <= passage.last; ++line) {
      weight += countedIn[line] !== round && (status === "dead" || !isDead[line]);
      countedIn[line] = round;
    }
    return {path, weight, tone: status};
  }).filter(part => part.weight > 0);
}

const deadFilesOf = list => [...new Set(list.filter(finding => finding.wholeFile).map(finding => finding.definition.file))];
const deadFiles = new Set(deadFilesOf(findings).map(file => files.get(file).path));

function showTotals() {
  for (const status of ["dead", "test-only"])
    addTotal(counted(sumOf(linesOf(findings, status), part => part.weight), "line"),
             `in ${counted(findings.filter(finding => finding.status === status).length, status + " definition")}`, status);
  addTotal(counted(groups.size, "group"), `in ${counted(files.size, "file")}`);
  if (deadFiles.size) addTotal(counted(deadFiles.size, "whole file"), "with only dead code");
  const known = findings.filter(finding => finding.known).length;
  if (known) addTotal(`${figureOf(findings.length - known)} new`, `and ${figureOf(known)} known`);
}

function addPassage(parent, passage, tag, label) {
  const {file, first, last, source} = passage, box = add(parent, "div", "", "passage"), heading = add(box, "div", "", "line");
  add(heading, tag, label);
  add(heading, "span", `${file}:${first}` + (last > first ? `-${last}` : ""), "where");
  const lines = source.map((text, index) => `${String(first + index).padStart(String(last).length)}  ${text}`);
  const rest = last - first + 1 - lines.length;
  if (rest > 0) lines.push(`and ${counted(rest, "more line")}`);
  add(box, "pre", lines.join("\n"));
  return box;
}

// The passages that the rest of the group adds to the finding's own. A class's passage holds those of its members,
// and a dead file goes as a whole.
function restOfGroup(finding) {
  const members = groups.get(finding.group), wholeFiles = new Set(deadFilesOf(members)), rest = [];
  const passages = members.flatMap(member => member.passages).filter(passage => !wholeFiles.has(passage.file));
  for (const inFile of groupBy(passages, passage => passage.file).values()) {
    let end = 0;
    inFile.sort((a, b) => a.first - b.first || b.last - a.last || (b.finding === finding) - (a.finding === finding));
    for (const passage of inFile) {
      if (passage.last > end && passage.finding !== finding) rest.push(passage);
      end = Math.max(end, passage.last);
    }
  }
  return rest;
}

function showDetails(cell, finding) {
  const wholeFiles = add(cell, "div");
  addList(wholeFiles, deadFilesOf(groups.get(finding.group)), 5, file =>
    add(wholeFiles, "p", `The whole file ${file} is dead. Delete it, and take it out of the build and of any #include.`, "note alarm"));
  if (finding.status === "test-only") add(cell, "p", "Only tests reach this, so they would have to go with it.", "note");
  const own = add(cell, "div");
  addList(own, finding.passages, 10, passage =>
    addPassage(own, passage, "span", passage === finding.definition ? "Definition" : "Also delete"));
  const rest = restOfGroup(finding);
  if (rest.length === 0) return;
  add(cell, "h3", `Delete it together with the rest of group ${finding.group}`);
  const others = add(cell, "div");
  addList(others, rest, 10, passage => addPassage(others, passage, "code", passage.finding.name));
}

function mapOf(list, {filter, place}) {
  const status = filter.value === "test-only" ? "test-only" : "dead";
  return {
    parts: linesOf(list, status).filter(part => isInside(part.path, place)),
    describe(parts) {
      const lines = sumOf(parts, part => part.weight), {path} = parts[0];
      const whole = deadFiles.has(path) && parts.every(part => part.path === path) ? ", whole file" : "";
      return {figure: counted(lines, "line") + whole, brief: figureOf(lines), details: counted(lines, status + " line") + whole};
    },
    showCaption: caption => add(caption, "span", `The ${status} lines, by folder and file. Choose a tile to see its findings.`),
  };
}

const byText = key => (a, b) => alphabetically(a[key], b[key]);
// On a narrow screen there is no header above a number, so it gets these words.
function fillNumber(cell, number, words) {
  cell.textContent = figureOf(number);
  Object.assign(cell.dataset, words);
}

showHeading("Dead code");
showTotals();
if (findings.length === 0) add(byId("lead"), "p", "No findings.");
explore({
  items: findings, noun: "finding", hint: "Search names and places", mapOf, showDetails,
  isIn: (finding, place) => finding.passages.some(passage => isInside(passage.in.path, place)),
  filters: [
    {value: "", label: "All findings", accepts: () => true},
    {value: "dead", label: "Dead", accepts: finding => finding.status === "dead"},
    {value: "test-only", label: "Test-only", accepts: finding => finding.status === "test-only"},
    {value: "whole", label: "In a dead file", accepts: finding => finding.wholeFile},
    {value: "new", label: "Not known", accepts: finding => !finding.known},
  ],
  columns: [
    {key: "group", label: "Group", width: "6em", className: "number", compare: (a, b) => a.group - b.group,
     fill: (cell, {group}) => fillNumber(cell, group, {before: "group "})},
    {key: "status", label: "Status", width: "11.5em", compare: byText("status"), fill(cell, finding) {
      const badges = add(cell, "div", "", "badges");
      add(badges, "span", finding.status, "badge " + finding.status);
      if (finding.wholeFile) add(badges, "span", "whole file", "badge");
      if (finding.known) add(badges, "span", "known", "badge");
    }},
    {key: "kind", label: "Kind", width: "6em", compare: byText("kind"), fill: (cell, finding) => cell.append(finding.kind)},
    {key: "name", label: "Name", className: "main", compare: byText("name")},
    {key: "place", label: "Place", width: "25%", className: "last",
     compare: ({definition: a}, {definition: b}) => alphabetically(a.file, b.file) || a.line - b.line,
     fill: (cell, {definition}) => add(cell, "span", `${definition.file}:${definition.line}`, "where")},
    {key: "lines", label: "Lines", width: "5.5em", className: "number", isLargestFirst: true,
     compare: (a, b) => a.lines - b.lines,
     fill: (cell, {lines}) => fillNumber(cell, lines, {after: lines === 1 ? " line" : " lines"})},
  ],
});
document.querySelector("#rows button")?.click();
