// The types of admin.mjs. Every function rejects with a WebhelmError. Texts from pages and agents are untrusted.

export interface WebhelmError extends Error {
  /** One of the codes in docs/errors.md. */
  code: string;
  /** What a script printed, or a routine did, before it failed. */
  result?: Executed | RoutineRun;
}

export type Writes = 'allow' | 'ask' | 'deny';

export interface Workspace {
  name: string;
  poolSize: number;
  maxCapacity: number;
  initialized: boolean;
  workspace_supported: boolean;
  allow?: string[];
  writes?: Writes;
  identity?: string;
}

/**
 * Creates, keeps or resizes a workspace. What is omitted is kept, and `[]`, `'allow'` and `''` lift the options.
 * @param size capacity in tabs, 1 to 64; 5 for a new workspace
 */
export function ensureWorkspace(
  name: string,
  size?: number,
  options?: { allow?: string[]; writes?: Writes; identity?: string },
): Promise<Workspace>;

/** Deletes a workspace. With `force` its sessions are stopped first. */
export function deleteWorkspace(name: string, options?: { force?: boolean }): Promise<{ name: string; deleted: true }>;

/** The settings of a new session, as the flags of `session start`. */
export interface SessionOptions {
  workspace?: string;
  browser?: string;
  /** Seconds to queue for room in a full workspace. */
  wait?: number;
  allow?: string[];
  writes?: Writes;
  record?: boolean;
  identity?: string;
  isolated?: boolean;
}

export interface StartOptions extends SessionOptions {
  url?: string;
  /** Works wherever the id does. */
  name?: string;
  /** What the person sees of a session that has no name. */
  agent?: string;
  offered?: boolean;
}

export interface Session {
  id: string;
  workspace: string;
  /** The first page's address, once it had loaded. */
  url: string;
  /** Runs a helper with its arguments by name, and resolves to its result. */
  call(helper: string, args?: Record<string, unknown>): Promise<unknown>;
  /** Runs Python. `timeout` is in seconds, and 300 unless given. */
  exec(code: string, options?: { timeout?: number }): Promise<Executed>;
  /** Closes its tabs. Stopping twice is no error. */
  stop(): Promise<{ session_id: string; closed_tabs: number; warning?: string }>;
}

export interface Executed {
  ok: boolean;
  /** The script's final expression. */
  value: unknown;
  stdout: string;
  stderr: string;
}

/** Opens a tab, and resolves once its page has loaded. */
export function startSession(options?: StartOptions): Promise<Session>;

export interface RoutineOptions extends SessionOptions {
  /** The id of a session to run in, which keeps its own settings. Without it the run gets one of its own. */
  session?: string;
  /** The number of the first step to do. */
  from?: number;
  /** Seconds for the whole run. */
  timeout?: number;
  /** The folder for the files that it downloads. */
  downloads?: string;
}

export interface Field {
  name: string;
  value: string;
  typed?: boolean;
}

export interface RoutineWrite {
  step: number;
  words: string;
  expected: boolean;
  sent: boolean;
  status?: number;
  fields?: Field[];
}

export interface RoutineRun {
  ok: boolean;
  routine: string;
  run?: number;
  session_id?: string;
  url?: string;
  read: Record<string, unknown>;
  writes: RoutineWrite[];
  /** If false, running it again repeats nothing. */
  may_have_written: boolean;
  stopped_at?: RoutineWrite;
  skipped?: number[];
  error?: {
    code: string;
    cause: string;
    next?: string;
    step?: number;
    expected?: string;
    came?: string;
    look?: string;
    picture?: string;
  };
}

/** Runs a saved routine. A run that stops rejects, and is the error's `result`. */
export function runRoutine(
  name: string,
  args?: Record<string, string | number | boolean>,
  options?: RoutineOptions,
): Promise<RoutineRun>;

export type Choice = 'approve' | 'decline' | 'grant_reads' | 'grant_site' | 'done';

export interface HeldWrite {
  method: string;
  host: string;
  path: string;
  operation?: string;
  deletes?: boolean;
  fields?: Field[];
  more?: number;
}

/** An agent's request for help or, with `approval`, a held write. */
export interface Request {
  id: string;
  session_id: string;
  agent: string;
  workspace: string;
  browser: string;
  target_id: string;
  site: string;
  message: string;
  since: string;
  choices: Choice[];
  /** `picture` is a JPEG in base64. */
  approval?: {
    step: string;
    row: string;
    confirmation: string;
    expires?: string;
    picture?: string;
    writes: HeldWrite[];
  };
}

export interface Step {
  time: string;
  helper: string;
  target: string;
  url: string;
  /** "ok" or an error code. */
  outcome: string;
  duration_ms: number;
  /** The step as a sentence for a person. */
  words: string;
  /** Also true of a step that was "ok" if it gave up or its page answered with an error. */
  failed?: boolean;
  row?: string;
  value?: string;
}

interface InSession {
  time: string;
  cursor: string;
  session_id: string;
  workspace: string;
  agent?: string;
}

/** Later releases may add types. */
export type Event =
  | (InSession & { type: 'started' })
  | (InSession & { type: 'step'; step: Step })
  | (InSession & { type: 'request' | 'request_gone'; request: Request })
  | (InSession & { type: 'stopped'; reason?: string })
  | { type: 'missed'; time: string; cursor: string };

export interface WatchOptions {
  workspace?: string;
  /** The `cursor` of the last event that an earlier watch got. */
  after?: string;
  /** Adds the tab's picture to each held write. */
  pictures?: boolean;
  /** For a watcher who answers no request. Otherwise agents count on it to answer. */
  passive?: boolean;
  /** Ends the watch, as leaving its loop does. */
  signal?: AbortSignal;
}

/** Listens from this call on, and through restarts of the daemon. It begins with the requests that wait already. */
export function watch(options?: WatchOptions): AsyncIterableIterator<Event>;

/** Answers a request for the person. `reason` goes with 'decline'. */
export function answer(id: string, choice: Choice, reason?: string): Promise<{ id: string; answered: true }>;
