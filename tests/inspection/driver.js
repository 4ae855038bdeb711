// Uses a report as a reader would, and leaves the verdict in the page's title.
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => all(selector)[0] ?? fail(`nothing matches ${selector}`);
const fail = (message) => { throw new Error(message); };
const expect = (selector, pattern) =>
  all(selector).find((it) => pattern.test(it.textContent)) ?? fail(`no ${selector} matches ${pattern}`);
const click = (element) => element.dispatchEvent(new MouseEvent('click', { bubbles: true }));
const stage = (name) => click(one(`#stages [data-value="${name}"]`));

// For examples/tour.js.
function followTour() {
  click(one('nav [data-value=explorer]'));
  click(expect('.note[data-tag="transition inserted"]', /Load of PackedDouble elements.*PackedSmi → PackedDouble/));
  expect('#source .selected', /total \+= list\[i\]/);
  expect('#graph .selected', /TransitionElementsKind/);
  click(expect('.note[data-tag="context relaxed"]', /from a new block context.*freed the allocation/));
  expect('#source .selected', /toString\(base\)/);
  expect('#passes [aria-pressed=true]', /context-relaxation/);
  expect('#inspector', /its context was n\d+ Allocate.*escape-analysis removes/);
}

// For subject.js.
function followDeopt() {
  expect('#summary', /Where the time goes.*ran to its end.*Time by tier.*Timeline.*optimizer’s way.*Hottest functions/s);
  one('#timeline .deopt');
  expect('.finding', /line 22: an array of integers became one of doubles/);
  click(all('.finding').find((it) => /line 9: sum was compiled for integers and overflowed/.test(it.textContent)));
  if (one('#explorer').hidden) fail('the source is not shown');
  expect('#source .selected', /total \+= square/);
  expect('#graph .selected', /CheckedAdd/);
  expect('#inspector', /FrameState\[sum@/);
  expect('.note[data-tag=inlined]', /square/);
  expect('[data-line="1"]', /\x3c\/script>\x3cscript>window\.injected = true\x3c\/script>\x3c!-- \x3cscript> 𝒳/);
  expect('#compiles option', /<img src=x/);

  click(one('#passes [data-value="0"]'));
  const seen = [];
  for (;;) {
    seen.push(one('#passes [aria-pressed=true]').textContent);
    expect('#graph .node', /Return/);
    if (one('#next-pass').disabled) break;
    click(one('#next-pass'));
    seen.marked ||= all('#graph .added, #graph .removed').length > 0;
  }
  if (seen[0] !== 'graph-building' || !seen.includes('representation-selection') || !seen.marked) fail(`the passes were ${seen}`);

  click(one('[data-line="3"]'));
  expect('#graph .lit', /Mul/);
  if (all('#graph .lit').some((it) => /Return/.test(it.textContent))) fail('another line is highlighted');
  const listings = { 'bytecode': /Mul.*int/, 'states': /Mul.*FrameState\[sum@/s, 'clif': /mul/, 'x86-64': /imul/, 'aarch64': /mul|madd/ };
  for (const [name, pattern] of Object.entries(listings)) {
    stage(name);
    expect('#listing .lit', pattern);
  }
  stage('bytecode');
  click(all('#listing .row').find((it) => /Return/.test(it.textContent)));
  expect('#source .selected', /return total/);

  for (const { value } of all('#compiles option')) {
    Object.assign(one('#compiles'), { value }).dispatchEvent(new Event('change'));
    ['graph', ...Object.keys(listings)].forEach(stage);
  }
  if (window.injected) fail('script text was run');
}

function judge(drive) {
  try {
    drive();
    document.title = complaints.length ? `the console has: ${complaints}` : 'passed';
  } catch (error) {
    document.title = `failed: ${error} ${error.stack}`;
  }
  // Firefox cannot print its DOM.
  window.dump?.(`<title>${document.title}</title>\n`);
}
