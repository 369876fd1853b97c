// The shapes of the server's replies, as far as the page reads them.

declare function SwaggerUIBundle(options: object): void;

type View = import("preact").ComponentChildren;
type Query = Record<string, string | undefined>;
type Params = Record<string, string | number | boolean | undefined | (string | number)[]>;
type Choice = [value: string, label: string];
type Again = () => Promise<void>;
type TextKey = keyof typeof import("./locales/en/page.json");
/** A text, or one for each plural form. */
type Wording = string | Record<string, string>;

interface ArchiveInfo {
  fact_checks: number;
  embedded: number;
  languages: Record<string, number>;
  last_import: string | null;
  calibrated: boolean;
  thresholds: { match: number; possible: number };
  can_write: boolean;
  name: string;
  role: string;
  revision: unknown;
}

interface Reply {
  text: string;
  language: string;
}

interface StoredMedia {
  name: string;
  thumbnail?: string;
  digest?: string;
}

interface Evidence {
  names: string[];
  numbers: string[];
  words: string[];
  links: string[];
  warnings: string[];
  passage: string;
  pictures: { thumbnail: string; post_thumbnail: string; time?: number; post_time?: number }[];
}

/** From `probability` on, the fields are only those of a match or of a story's answer. */
interface FactCheck {
  id: string;
  claim: string;
  title: string;
  summary: string;
  body: string;
  url: string;
  rating: string;
  common_rating: string;
  rating_in_words: string;
  publisher: string;
  claimant: string;
  date: string | null;
  language: string;
  media: StoredMedia[];
  probability?: number | null;
  relation?: string | null;
  verified?: boolean;
  own?: boolean;
  evidence?: Evidence;
  ratings_disagree?: boolean;
  reply?: Reply | null;
}

interface Match extends FactCheck {
  evidence: Evidence;
  group: number;
}

interface Feedback {
  id: number;
  post: string;
  words: string;
  fact_check: string;
  same: boolean;
  time: string;
}

interface Result {
  status: string | null;
  text: string;
  language: string;
  matches: Match[];
  notes: string[];
  error: string | null;
}

interface SearchResult extends Result {
  file_words: string;
  feedback_post: string;
  hidden: Match[];
  searched: number;
  feedback: Feedback[];
}

interface Job {
  id: string;
  kind: string;
  filename: string;
  needs_write_token: boolean;
  created: string;
  state: string;
  stage: string;
  done: number;
  total: number;
  problems: string[];
  problem_count: number;
  error: string | null;
  result: unknown;
}

interface Preview {
  columns: string[];
  mapping: Record<string, string>;
  count: number;
  rows: Record<string, string>[];
  problems: string[];
  problem_count: number;
  conflicts: number;
  changes: Record<string, number> | null;
  edits_undone: number;
  removals_undone: number;
  error: string | null;
}

/** How a file is to be read: a column for each field, and the other choices by their API names. */
interface Reading {
  columns: Record<string, string>;
  options: Query;
}

interface Group {
  size: number;
  text: string;
  status: string | null;
  posts: { id: string; text: string }[];
  match: Match | null;
}

interface ShortStory {
  id: number;
  status: string;
  count: number;
  name: string;
  text: string;
}

interface Story extends ShortStory {
  fact_check_id: string | null;
  fact_check: FactCheck | null;
  probability: number | null;
  confirmed: boolean;
  disputed: boolean;
  answerable: boolean;
  no_claim: boolean;
  merged: boolean;
  note: string;
  flag: string;
  unread: string;
  thumbnail: string;
  recent: number;
  days: number[];
  last: string;
  last_change: number;
  assignee: string;
  tags: string[];
  senders: number;
  remarks: number;
  held: number;
  approved_reply: string | null;
  awaiting: { senders: number; wordings: number; texts: string[]; languages: string[] };
  picks: { fact_check_id: string | null; claim: string | null; senders: number }[];
  failed: { cause: string; replies: number }[];
}

interface StoryPage {
  stories: Story[];
  totals: Record<string, number>;
  last_day: string;
  last_tip: number;
  channels: string[];
  languages: string[];
  tags: string[];
  assignees: string[];
  editors: string[];
  waiting: number;
  held: number;
}

/** A story, the reply that it came in, and a function that loads it again. */
interface StoryProps {
  story: Story;
  page: StoryPage;
  again: Again;
}

interface Tip {
  id: string;
  time: string;
  channel: string;
  language: string;
  text: string;
  unread: string;
  remark: string;
  stopped: boolean;
  thumbnail: string;
  reply: string | null;
  messages: { kind: string; state: string; cause: string; text: string | null }[];
}

interface HistoryEntry {
  id: number;
  time: string;
  editor: string;
  parts: string[];
  story: number;
  undone: boolean;
  can_undo: boolean;
}

interface Correction {
  fact_check_id: string;
  fact_check: FactCheck | null;
  senders: number;
  text: string;
  withdrawn: boolean;
}

interface Source {
  id: number;
  url: string;
  kind: string;
  only: string;
  has_key: boolean;
  refreshing: boolean;
  time: number | null;
  error: string | null;
  changes: Record<string, number>;
  problems: string[];
  waiting: number;
}

interface WaitingPage {
  id: number;
  url: string;
  title: string;
  text: string;
  doubt: string;
}

interface Sources {
  sources: Source[];
  refresh_minutes: number;
  waiting_pages: WaitingPage[];
  has_open_feed: boolean;
  trusted_sites: string[];
}

interface Member {
  name: string;
  role: string;
  sessions?: number;
}

interface ReportStep {
  first_day: string;
  tips: number;
  answered: number;
  new_senders: number;
  returning_senders: number;
}

interface DeskReport extends ReportStep {
  since: string;
  until: string;
  step: string;
  steps: ReportStep[];
  answered_share: number | null;
  median_seconds: number | null;
  failed_replies: number;
  messages_with_no_claim: number;
  answered_by: Record<string, number>;
  languages: Record<string, number>;
  channels: Record<string, number>;
  stories: { id: number; name: string; is_stored: boolean; tips: number; answered: number }[];
}
