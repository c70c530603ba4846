// The page of a selection or a run. SelectionHtml.cpp writes its data.

// In the order of `enum class Fate`, which is also that of their urgency.
const states = [
  ["failed", "\u2715", "bad"], ["did not run", "!", "bad"], ["unconfirmed", "?", "doubt"], ["flaky", "~", "doubt"],
  ["passed", "\u2713", "run"], ["opted out", "\u00f8", "doubt"], ["selected", "\u25cf", "run"],
  ["already passed", "\u21ba", "spared"], ["unaffected", "\u25cb", "idle"], ["left out", "\u2026", "away"],
].map(([label, mark, tone], rank) => ({label, mark, tone, rank}));
const [failed, didNotRun, , flaky, passed, optedOut, selected, alreadyPassed, unaffected, leftOut] = states;

const changes = data.changes.map(([title, place]) => ({title, place, reachers: []}));
const tests = data.tests.map(([name, program, state, time, why, change, chain, output]) => {
  const test = {name, program: data.texts[program], state: states[state], time, why: data.texts[why], chain,
                output: data.texts[output], tone: states[state].tone, change: changes[change], furtherChanges: []};
  test.change?.reachers.push({test, chain});
  const [, suite, own] = name.match(/^([^\s.]+\.)(.+)$/s) ?? [];
  test.path = name === test.program ? [name] : [test.program + ": ", ...(suite ? [suite, own] : [name])];
  test.words = `${name} ${test.program} ${test.why}`.toLowerCase();
  return test;
});
for (const [number, position, chain] of data.pairs) {
  const change = changes[number], test = tests[position];
  if (change === test.change) continue;
  change.reachers.push({test, chain});
  test.furtherChanges.push({change, chain});
  test.words += " " + change.title.toLowerCase();
}

const timeOf = list => sumOf(list, test => test.time);
const untimedIn = list => sumOf(list, test => test.time === 0);
const byUrgency = (a, b) => a.state.rank - b.state.rank;
const tallyOf = list => [...groupBy(list, test => test.state)].sort(([a], [b]) => a.rank - b.rank);
const wordsFor = tally => tally.map(([state, list]) => `${figureOf(list.length)} ${state.label}`).join(", ");

// Frameworks round to milliseconds, and a test that they time at 0 still needs a tile.
const averageTime = timeOf(tests) / (tests.length - untimedIn(tests)) || 1;
for (const test of tests) test.weight = Math.max(test.time || averageTime, 100);

function durationText(microseconds) {
  const seconds = microseconds / 1e6, whole = Math.floor(seconds);
  return microseconds < 1000 ? "< 1 ms" : seconds < 0.9995 ? `${Math.round(seconds * 1000)} ms`
       : seconds < 100 ? `${seconds.toFixed(1)} s` : `${figureOf(Math.floor(whole / 60))} min ${whole % 60} s`;
}

function timeText(list) {
  const time = timeOf(list);
  return untimedIn(list) === 0 ? durationText(time) : time < 1000 ? "unknown" : `at least ${durationText(time)}`;
}

const addBadge = (parent, state, text = state.label) => add(parent, "span", `${state.mark} ${text}`, "badge " + state.tone);

function showTotals() {
  const having = (...some) => tests.filter(test => some.includes(test.state));
  const addTests = (list, label, tone) =>
    addTotal(`${figureOf(list.length)} ${label}`, list.length ? `test time: ${timeText(list)}` : "", tone);
  if (data.isRun) {
    const ran = having(failed, flaky, passed, optedOut), bad = having(failed, didNotRun);
    if (bad.length)
      addTotal(wordsFor(tallyOf(bad)), bad.slice(0, 3).map(test => test.name).join(", ") + (bad.length > 3 ? ", \u2026" : ""), "bad");
    addTotal(`${figureOf(ran.length)} ran`, ran.length ? `in ${durationText(data.time)}: ${wordsFor(tallyOf(ran))}` : "", "run");
  } else {
    addTests(having(selected), selected.label, selected.tone);
  }
  for (const state of [alreadyPassed, unaffected, leftOut])
    if (having(state).length) addTests(having(state), state.label, state.tone);

  // What another shard runs is not saved.
  const skipped = having(alreadyPassed, unaffected, ...(data.isShard ? [] : [leftOut])), untimed = untimedIn(skipped);
  const others = data.isShard && having(leftOut).length > 0;
  if (skipped.length === 0)
    addTotal(others ? "Saving unknown" : "No time saved", others ? "other shards may run the rest" : "no test is skipped");
  else
    addTotal(timeText(skipped) === "unknown" ? "Saving unknown" : timeText(skipped).replace(/^a/, "A") + " saved",
             untimed ? `no time is known for ${figureOf(untimed)} of ${counted(skipped.length, "skipped test")}`
                     : `the last known time of ${counted(skipped.length, "skipped test")}`);
}

function addChain(parent, chain) {
  if (chain.length === 0) return;
  const list = add(parent, "ol", "", "chain");
  for (const [name, place] of chain.map(step => data.steps[step])) {
    const item = add(list, "li");
    add(item, "code", name);
    item.append(" ");
    add(item, "span", place, "where");
  }
}

function showDetails(cell, test) {
  add(cell, "p", (test.name === test.program ? "" : `In ${test.program}. `) + `Why: ${test.why}.`);
  addChain(cell, test.chain);
  if (test.output) add(cell, "pre", test.output.replace(/\x1b\[[0-9;]*m|\r(?=\n|$)/g, ""));
  const further = add(cell, "div");
  addList(further, test.furtherChanges, 3, ({change, chain}) => {
    const box = add(further, "div");
    add(box, "p", `Also: ${change.title}.`);
    addChain(box, chain);
    return box;
  });
}

// `fill` is given a line, the item and the entry that holds the line.
function addSection(parent, id, title, explanation, items, fill) {
  if (items.length === 0) return;
  const section = Object.assign(add(parent, "section"), {id});
  add(section, "h2", title);
  add(section, "p", explanation, "faint");
  addList(section, items, 5, item => {
    const entry = add(section, "div", "", "entry");
    fill(add(entry, "div", "", "line"), item, entry);
    return entry;
  });
}

function fillNamed(line, [name, place, remark]) {
  add(line, "code", name, "short");
  if (remark) add(line, "span", remark);
  add(line, "span", place, "where");
}

function fillChange(line, {title, place, reachers}, entry) {
  addOpener(line, "span", title, () => {
    const details = add(entry, "div", "", "details");
    addList(details, reachers, 10, ({test, chain}) => {
      const box = add(details, "div", "", "test"), heading = add(box, "div", "", "line");
      addBadge(heading, test.state);
      add(heading, "code", test.name, "short");
      if (chain === test.chain && test.why !== title) add(heading, "span", test.why, "faint short");
      addChain(box, chain);
      return box;
    });
    return details;
  });
  add(line, "span", place, "where");
  const tally = add(line, "span", "", "tally");
  for (const [state, own] of tallyOf(reachers.map(({test}) => test))) addBadge(tally, state, wordsFor([[state, own]]));
}

function showChanges() {
  for (const {reachers} of changes) reachers.sort((a, b) => byUrgency(a.test, b.test) || a.chain.length - b.chain.length);
  changes.sort(({reachers: a}, {reachers: b}) => byUrgency(a[0].test, b[0].test) || b.length - a.length);
  const columns = Object.assign(add(byId("sections"), "div"), {id: "changed"});
  const wide = add(columns, "div"), narrow = add(columns, "div");
  addSection(wide, "changes", "What selects the tests",
             "Open a line for its tests, and the chain from each to the change." + (data.hasAllPairs ? "" :
               " There are too many to show them all, so a test is listed under only one of the changes that it reaches."),
             changes, fillChange);
  addSection(narrow, "untested", counted(data.untested.length, "untested change"),
             "A pass says nothing about this code.", data.untested, fillNamed);
  addSection(narrow, "others", counted(data.others.length, "other change"),
             "Any test that this selects is listed for another reason.", data.others, fillNamed);
}

function mapOf(list) {
  return {
    parts: list,
    describe(parts) {
      const tally = tallyOf(parts), [[worst, urgent]] = tally, time = timeText(parts);
      const figure = time === "unknown" ? counted(parts.length, "test") : time.replace("at least", "\u2265");
      return {
        figure: tally.length === 1 ? `${worst.mark} ${figure}`
              : worst.tone === "bad" ? `${worst.mark} ${figureOf(urgent.length)} \u00b7 ${figure}` : figure,
        brief: tally.length === 1 || worst.tone === "bad" ? worst.mark : "",
        details: `${parts.length === 1 ? worst.label : wordsFor(tally)}; ${time === "unknown" ? "time unknown" : time}`,
      };
    },
    showCaption(caption) {
      const untimed = untimedIn(list);
      add(caption, "span", untimed === list.length ? "No times are known, so each test has the same area."
                         : "Area stands for time." + (untimed ? ` The average stands in for ${counted(untimed, "unknown time")}.` : ""));
      for (const [state] of tallyOf(list)) addBadge(caption, state);
    },
  };
}

showHeading(data.isRun ? "Test run" : "Test selection");
add(byId("lead"), "p", (data.fellBack ? "tia could not narrow the tests down. " : "") + data.headline, data.fellBack ? "note alarm" : "");
showTotals();
showChanges();
if (tests.length) add(byId("sections"), "h2", "Tests");
explore({
  items: tests, noun: "test", hint: "Search tests, programs and reasons", mapOf, showDetails,
  isIn: (test, place) => isInside(test.path, place),
  filters: [
    {value: "", label: "All tests", accepts: () => true},
    ...tallyOf(tests).map(([state]) => ({value: state.label, label: state.label[0].toUpperCase() + state.label.slice(1),
                                         accepts: test => test.state === state})),
  ],
  columns: [
    {key: "status", label: "Status", width: "10.5em", compare: (a, b) => byUrgency(a, b) || b.time - a.time,
     fill: (cell, test) => addBadge(cell, test.state)},
    {key: "name", label: "Test", className: "main", compare: (a, b) => alphabetically(a.name, b.name)},
    {key: "program", label: "Program", width: "17%", compare: (a, b) => alphabetically(a.program, b.program),
     fill: (cell, test) => add(cell, "span", test.program, "where short")},
    {key: "why", label: "Why", width: "30%", className: "last", compare: (a, b) => alphabetically(a.why, b.why),
     fill: (cell, test) => add(cell, "span", test.why, "short")},
    {key: "time", label: "Time", width: "8em", className: "number", isLargestFirst: true, compare: (a, b) => a.time - b.time,
     fill: (cell, test) => cell.append(test.time ? durationText(test.time) : "unknown")},
  ],
});
if (tests.some(test => test.state === failed)) document.querySelector("#rows button")?.click();
