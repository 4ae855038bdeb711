// Says in plain words what happened, and ranks the findings.

const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
const percent = (time) => `${((100 * time) / (sampledTime || 1)).toFixed(time < sampledTime / 10 ? 1 : 0)}%`;
const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`);
const fileName = (source) => run.sources[source].name.split('/').pop();
const where = (place) =>
  !place ? 'built-in' : `${run.sources.length > 1 ? `${fileName(place[0])} ` : ''}line ${place[1]}`;
const subjectOf = (compile) => [compile.osr && 'a loop of ', code(compile.fn.name)];
const outcomeOf = (compile) =>
  compile.outcome !== 'installed' ? compile.outcome || 'unfinished'
  : compile.deopts.length ? 'deoptimized'
  : compile.reason ? 'invalidated'
  : 'optimized';
const OUTCOME_TONES = { optimized: 'good', deoptimized: 'bad', unfinished: 'plain' };
const toneOf = (compile) => OUTCOME_TONES[outcomeOf(compile)] ?? 'warning';

/** By the reason of a failed check: what happened, and what may help. */
const FAILED_CHECKS = new Map(Object.entries({
  'integer overflow': ['was compiled for integers and overflowed', 'The result left 32 bits or was -0. If it should wrap, use | 0 or Math.imul.'],
  'not a small integer': ['was compiled for integers and met another kind of value', 'Until then, only 32-bit integers had come this way.'],
  'the result is not a small integer': ['was compiled for whole results, and a division gave something else', 'If you want an integer, truncate with | 0.'],
  'not a number': ['was compiled for numbers and met something else', 'Look for undefined, null or a string among the operands.'],
  'an argument is not the kind of number seen before': ['was compiled to take unboxed numbers, and was given another kind of value', 'Pass each parameter one kind of number.'],
  'wrong type': ['met a type of value that it had not seen', 'Code is fastest when each variable keeps one type.'],
  'wrong map': ['met an object of a shape that it had not seen', 'Give objects the same properties in the same order, and arrays one kind of element.'],
  'wrong value': ['was compiled for one value and met another', 'A key or a constant that had always been the same has changed.'],
  'wrong call target': ['called a function that it had not called there before', 'The call was compiled for the targets that it had seen.'],
  'hole': ['read a hole in an array', 'Fill an array before reading it, and do not delete its elements.'],
  'out of bounds': ['used an index out of bounds', 'Test the index against the length first.'],
  'this code had never run': ['reached code that had never run', 'Code is compiled only once it has run. This is normal while a program warms up.'],
  'forced': ['was made to deoptimize', 'That is what --deopt-every asks for.'],
}));

/**
 * A remark has a `tag` and a `tone`, a `place`, its `words`, perhaps a `hint`, and `go`, the state that shows it.
 * One with a `cost` is a finding. Costs only rank: they weigh the kind of trouble by the time spent near it.
 */
const heat = (time) => 1 + (100 * time) / (sampledTime || 1);
const timeOf = (fn) => Math.max(fn.time, sum(fn.compiles.map((compile) => compile.time)));

function deoptRemark(deopts) {
  const [deopt] = deopts;
  const [compile, fn] = [run.compiles[deopt.compile], run.functions[deopt.function]];
  const [words, hint] = deopt.eager
    ? FAILED_CHECKS.get(deopt.reason) ?? [`failed a check: ${deopt.reason}`]
    : [`lost its optimized code during a call, because ${deopt.reason}`, 'The code relied on that not happening.'];
  const times = sum(deopts.map((it) => it.count));
  const isRoutine = !deopt.eager || ['this code had never run', 'forced'].includes(deopt.reason);
  return {
    tag: 'deopt', tone: 'bad', place: deopt.place, hint, deopt,
    words: [code(fn.name), fn !== compile.fn && [', inlined in ', code(compile.fn.name), ','], ` ${words}`, times > 1 && ` (${times} times)`],
    cost: (isRoutine ? 0.3 : 3) * deopts.length * heat(timeOf(fn)),
    go: () => showDeopt(deopt),
  };
}

const ELEMENTS = { Smi: 'integers', Double: 'doubles', Object: 'any values' };

function transitionWords({ subject: from, detail: to, count: times }) {
  const [before, after] = [from, to].map((kind) => ELEMENTS[kind.replace(/^(Packed|Holey)/, '')]);
  const rewrites = before !== after && [before, after].includes('doubles');
  const change =
    to === 'Dictionary' ? 'became a dictionary'
    : !before ? 'stopped being a dictionary'
    : before === after ? 'got holes'
    : `of ${before} became one of ${after}`;
  return {
    tag: 'transition', tone: 'information',
    words: [`an array ${change} (${from} → ${to}${times > 1 ? `, ${count(times, 'time')}` : ''})`],
    hint: to === 'Dictionary' ? 'Sparse arrays are slow. Fill them from the start, or use a Map.' : rewrites && 'That rewrites all its elements.',
    weight: to === 'Dictionary' ? 2 * Math.log10(times + 1) : rewrites ? Math.log10(times + 1) : Math.log10(times) / 4,
  };
}

/** A callee without a name goes by the one that the call uses. */
const callee = ({ subject, place }) => code(subject || (textFrom(place).match(/^[\p{ID_Continue}$]+(?=\s*\()/u)?.[0] ?? '(anonymous)'));
const NOTE_WORDS = {
  'transition': transitionWords,
  'inlined': (note) => ({ tag: 'inlined', tone: 'good', words: [callee(note)] }),
  'not-inlined': (note) => ({
    tag: 'not inlined', tone: 'plain', words: [callee(note), ` stays a call, because ${note.detail}`],
    weight: note.detail === 'it is too big' ? 0.1 : 0,
  }),
  'polymorphic': (note) => ({
    tag: 'polymorphic', tone: 'warning', words: [`the code chooses among ${note.subject} cases`],
    hint: 'It has seen several shapes or targets, and tests for each in turn.', weight: 0.15,
  }),
  'targets': (note) => note.subject === '0'
    ? { tag: 'megamorphic', tone: 'bad', words: ['a call has too many targets to inline any'], weight: 1 }
    : { tag: 'polymorphic', tone: 'warning', words: [`a call has ${note.subject} targets`], weight: 0.2 },
  'megamorphic': () => ({
    tag: 'megamorphic', tone: 'bad', words: ['an access has seen too many shapes, and looks its property up each time'],
    hint: 'Up to four shapes are compiled inline.', weight: 2,
  }),
  'transition-inserted': (note) => ({
    tag: 'transition inserted', tone: 'compiler', pass: 'graph-building',
    words: [`the access info (${note.detail}) covers two maps, so node n${note.node} changes the array first: ${note.subject}`],
    hint: 'One map check and one access then serve both kinds.',
  }),
  'relaxed': (note) => ({
    tag: 'context relaxed', tone: 'compiler', pass: 'context-relaxation',
    words: [`a call’s context moved ${note.subject}`, note.detail && `, which freed the allocation of ${note.detail}`],
    hint: 'A call wants only its realm, so escape analysis can remove an inner context that nothing else needs.',
  }),
  'vector-loop': (note) => ({ tag: 'vectorized', tone: 'good', words: [`the loop takes ${note.subject} turns at a time`] }),
  'scalar-loop': (note) => ({ tag: 'scalar', tone: 'plain', words: [`the loop takes one turn at a time: ${note.detail}`] }),
  'gave-up': () => ({
    tag: 'generic', tone: 'bad', words: ['guesses kept failing here, so the code calls the runtime'], weight: 3,
  }),
};

function noteRemark(note) {
  const remark = { ...NOTE_WORDS[note.kind](note), place: note.place };
  const pass = () => Math.max(0, stagesOf(note.compile)?.passes.findIndex(({ name }) => name === remark.pass) ?? 0);
  remark.go = () => showPlace(note.place, note.compile, remark.pass && { stage: 'graph', pass: pass(), node: note.node });
  if (remark.weight) remark.cost = remark.weight * heat(lineTimes.get(lineKey(note.place)) ?? 0);
  return remark;
}

function compileRemark(compiles) {
  const compile = compiles.at(-1);
  const [outcome, { reason }] = [outcomeOf(compile), compile];
  const [words, weight] = {
    'bailed out': [` stays interpreted: ${reason}`, 6],
    'discarded': [` was compiled in vain, because meanwhile ${reason}`, 0.3],
    'invalidated': [` lost its optimized code, because ${reason}`, reason === 'newer code replaced it' ? 0 : 0.3],
    'unfinished': [' was still being compiled when the run ended', 0],
  }[outcome] ?? [`, because ${compile.cause}`, 0];
  return {
    tag: weight ? outcome : 'compiled', tone: weight ? 'warning' : 'compiler', place: compile.place,
    words: [subjectOf(compile), words, compiles.length > 1 && ` (${compiles.length} times)`],
    cost: weight * compiles.length * heat(timeOf(compile.fn)),
    go: () => showPlace(compile.place, compile.index),
  };
}

/** What shows only in the samples. */
function* timeRemarks() {
  const ENOUGH_SAMPLES = 40;
  if (run.samples < ENOUGH_SAMPLES) return;
  const remark = (fn, tag, time, words, hint) => ({
    tag, tone: 'warning', place: fn.start, words: [code(fn.name), words], hint, cost: heat(time), go: () => showFunction(fn),
  });
  for (const fn of run.functions.slice(1)) {
    const [interpreted, , runtime, , collecting] = fn.times;
    if (interpreted > sampledTime / 10) {
      const hint = fn.compiles.length ? 'It ran there while it warmed up or waited for its code.' : 'It was never compiled.';
      yield remark(fn, 'interpreted', interpreted / 2, ` took ${percent(interpreted)} of the time in the interpreter`, hint);
    }
    if (runtime > sampledTime / 8) {
      yield remark(fn, 'runtime', runtime / 2, ` took ${percent(runtime)} of the time in built-ins and the runtime`);
    }
    if (collecting > sampledTime / 12) {
      const hint = 'A collection takes longer the more objects survive it.';
      yield remark(fn, 'garbage', collecting, ` started collections that took ${percent(collecting)} of the time`, hint);
    }
  }
}

function allRemarks() {
  const calls = new Set(notes.filter((note) => note.kind === 'targets').map((note) => `${note.place}`));
  const alike = (items, keyOf) => [...groups(items, keyOf).values()];
  const fate = (it) => (['optimized', 'deoptimized'].includes(outcomeOf(it)) ? '' : `${it.outcome} ${it.reason}`);
  return [
    ...alike(run.compiles, (it) => `${it.function} ${it.place} ${fate(it)}`).map(compileRemark),
    ...alike(run.deopts, (it) => `${it.place} ${it.reason}`).map(deoptRemark),
    ...notes.filter((note) => note.kind !== 'polymorphic' || !calls.has(`${note.place}`)).map(noteRemark),
    ...timeRemarks(),
  ];
}

const remarks = allRemarks();

/** Words are shown in several places, and a node can be in only one. */
const copy = (words) => [words].flat(Infinity).map((word) => word?.cloneNode?.(true) ?? word);
