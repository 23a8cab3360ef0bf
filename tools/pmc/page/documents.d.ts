// The JSON in a page. docs/reports.md and docs/gates.md give the meanings of the public documents.

/** An integer of more than 15 digits comes as a string. */
type Count = number | string;

interface Origin {
  command?: string[];
  host?: string | null;
  date?: string;
}

// ---- Reports ----

interface ReportEvent {
  name: string;
  unit: 'count' | 'ns';
  source: string | null;
  overhead_subtracted: boolean;
  meaning: string | null;
  scale?: number;
  scale_unit?: string | null;
  reason?: string;
}

interface TotalsRange {
  count: Count;
  least: Count;
  most: Count;
  slowest?: string;
}

type Field = 'total' | 'self' | 'min' | 'p50' | 'p90' | 'p99' | 'p999' | 'max' | 'overhead';

interface Value extends Partial<Record<Field, Count | null>> {
  status: 'exact' | 'scaled' | 'not-counted' | 'unavailable';
  reason?: string;
  spread?: {runs: Count, least: Count, most: Count};
  by_thread?: TotalsRange;
  by_rank?: TotalsRange;
  histogram?: [number, Count][];
}

interface BenchmarkFacts {
  threads: Count;
  cpu_time?: number;
  counters?: Record<string, number>;
  relative?: {baseline: string, event: string, ratio: number, low?: number, high?: number};
}

interface Region {
  path: string[];
  calls: Count;
  other_threads?: 'included' | 'excluded';
  operations?: Count;
  items?: Count;
  bytes?: Count;
  benchmark?: BenchmarkFacts;
  events: Record<string, Value>;
  metrics?: Record<string, number | null>;
  metric_reasons?: Record<string, string>;
}

interface Sampling {
  mechanism: string;
  precision?: number;
  samples?: Count;
  fetches?: boolean;
}

interface PmcReport extends Origin {
  format: 'pmc-report';
  machine: Record<string, string | null>;
  conditions?: Record<string, string>;
  rank?: Count;
  sum?: {reports: Count};
  sampling?: {callers: boolean, events: Record<string, Sampling>};
  runs: number;
  events: ReportEvent[];
  regions: Region[];
  threads?: {name: string, thread: number, regions: Region[]}[];
  problems: {kind: string, count: Count, message: string}[];
}

/** From results/html.c. An event is given by its position. */
interface ReportExtras {
  full_names: boolean;
  innermost: boolean;
  event?: number;
  globs?: string;
  metrics: Metric[];
  profile?: Digest;
}

interface Metric {
  name: string;
  heading: string;
  event: number;
  is_share: boolean;
}

// ---- A profile's digest, from results/digest.c. Numbers point into its lists. ----

interface Entry {
  region: number;
  counts: Count[];
}

interface LineEntry extends Entry {
  function: number;
  object?: number;
  line?: number;
  own_function?: number;
  own_line?: number;
  datum?: number;
  fetched?: Count;
  used?: Count;
}

interface StackEntry extends Entry {
  frames: number[];
}

interface Bounded<Kept> {
  kept: Kept[];
  left_out: number;
  rest: Entry[];
}

interface Datum {
  kind: string;
  column: number;
  blocks: Count;
  bytes: Count;
  frames: {function: number, line?: number}[];
}

interface Excerpt {
  path: string;
  doubt: string | null;
  lines: [number, string][];
}

interface Digest {
  totals: Count[];
  lines: Bounded<LineEntry>;
  stacks: Bounded<StackEntry>;
  data: Datum[];
  functions: string[];
  short_names: string[];
  texts: string[];
  sources: Excerpt[];
}

// ---- Verdicts and histories ----

interface Figure {
  value: Count;
  least: Count;
  most: Count;
  low: Count;
  high: Count;
  status: string;
}

interface Subject {
  path: string[];
  event: string;
  simulated: boolean;
  per_operation: boolean;
  per_call: boolean;
}

type Outcome = 'shown' | 'pass' | 'unjudged' | 'regression' | 'error';

interface Finding extends Subject {
  rule: string | null;
  result: Outcome;
  reason: string | null;
  old: Figure | null;
  new: Figure | null;
  change: Count | null;
  functions: {text: string}[];
}

interface Verdict {
  format: 'pmc-verdict';
  result: Outcome;
  obstacles: string[];
  findings: Finding[];
  cautions: string[];
  notes: string[];
}

interface Commit {
  id: string;
  subject: string;
  state: 'measured' | 'skipped' | 'left-out';
  reason: string | null;
}

interface Series extends Subject {
  figures: (Figure | null)[];
}

interface Step {
  from: string;
  to: string;
  gradual: boolean;
  rises: Finding[];
  falls: Finding[];
}

interface PmcHistory {
  format: 'pmc-history';
  result: Outcome;
  obstacles: string[];
  steps: Step[];
  commits: Commit[];
  series: Series[];
}

// ---- Diffs ----

type Side = 'old' | 'new';

interface Change extends Record<Side, {value: Count, status: string, per_operation: boolean} | null> {
  only_in: Side | null;
  difference: Count | null;
  ratio: Count | null;
  noise: Count | null;
  standing: 'noise-unknown' | 'within-noise' | 'near-noise' | 'beyond-noise' | null;
  old_reason?: string | null;
  new_reason?: string | null;
}

interface PlaceChange extends Change {
  name: string;
  old_name: string | null;
  lines: (Change & {old_line: string | null, new_line: string | null})[];
}

interface PlaceChanges {
  by: string;
  total: Count;
  changes: PlaceChange[];
  rest: {count: number, difference: Count};
}

interface EventDiff extends Record<Side, {source: string | null, sampled: boolean} | null> {
  name: string;
  unit: 'count' | 'ns';
  places: PlaceChanges | null;
}

interface RegionDiff extends Record<Side, {calls: Count, operations: Count | null} | null> {
  path: string[];
  events: Record<string, Change>;
}

interface Diff extends Record<Side, Origin & {file: string, runs: number, cpu: string | null}> {
  format: 'pmc-diff';
  events: EventDiff[];
  regions: RegionDiff[];
  cautions: string[];
  notes: string[];
}
