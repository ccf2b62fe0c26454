package fault

// Any command.
const (
	// InvalidArgument means that an argument, setting or file is malformed.
	InvalidArgument Code = "invalid_argument"
	// NotAllowed means that the caller may not do this.
	NotAllowed Code = "not_allowed"
	// Unsupported means that this browser or system cannot do it.
	Unsupported Code = "unsupported"
	// Timeout means that a wait ended before its condition held.
	Timeout Code = "timeout"
	// Cancelled means that the caller interrupted the call or went away.
	Cancelled Code = "cancelled"
	// TooLarge means that a message, script or result passed a documented limit.
	TooLarge Code = "too_large"
	// FileError means that a named file cannot be read or written.
	FileError Code = "file_error"
	// Internal means that webhelm itself is at fault.
	Internal Code = "internal"
)

// The daemon and its state.
const (
	// HomeUnwritable means that the state folder cannot be made or written.
	HomeUnwritable Code = "home_unwritable"
	// DaemonUnavailable means that the daemon did not start, or ended during the call.
	DaemonUnavailable Code = "daemon_unavailable"
	// VersionMismatch means that two parts of webhelm come from versions that cannot work together.
	VersionMismatch Code = "version_mismatch"
	// UnknownMethod means that the daemon has no such RPC method.
	UnknownMethod Code = "unknown_method"
	// StoreCorrupt means that the database is damaged. The file is kept.
	StoreCorrupt Code = "store_corrupt"
	// StoreNewer means that a later webhelm wrote the database. The file is kept.
	StoreNewer Code = "store_newer"
	// DiskFull means that the state folder's disk took no more data.
	DiskFull Code = "disk_full"
)

// Browsers.
const (
	// BrowserNotFound means that no Chrome, Chromium, Edge or Brave is installed where webhelm looked.
	BrowserNotFound Code = "browser_not_found"
	// BrowserLaunchFailed means that the browser started but never answered.
	BrowserLaunchFailed Code = "browser_launch_failed"
	// ProfileLocked means that another browser process holds the profile.
	ProfileLocked Code = "profile_locked"
	// BrowserUnreachable means that a remote or personal browser does not answer. The next call reconnects.
	BrowserUnreachable Code = "browser_unreachable"
	// BrowserGone means that the session's browser has exited.
	BrowserGone Code = "browser_gone"
	// CDPError means that Chrome refused a DevTools call.
	CDPError Code = "cdp_error"
)

// Workspaces, sessions and tabs.
const (
	// UnknownWorkspace means that no workspace has that name.
	UnknownWorkspace Code = "unknown_workspace"
	// WorkspaceFull means that the workspace has as many tabs as its capacity.
	WorkspaceFull Code = "workspace_full"
	// WorkspaceBusy means that the workspace still has sessions.
	WorkspaceBusy Code = "workspace_busy"
	// UnknownIdentity means that no identity has that name.
	UnknownIdentity Code = "unknown_identity"
	// IdentityBusy means that sessions still use the identity.
	IdentityBusy Code = "identity_busy"
	// UnknownSession means that no running session has that id. If it says that the person stopped it, ask them before you start over.
	UnknownSession Code = "unknown_session"
	// Paused means that the person paused the session and did not resume it within the call's own timeout, or else ten minutes.
	Paused Code = "paused"
	// Declined means that the person declined a `request_human` or a write. The message has their reason.
	Declined Code = "declined"
	// WriteDenied means that a step would have changed something where writes are denied. The write was not sent.
	WriteDenied Code = "write_denied"
	// WriteHeld means that a write waits for the person's yes. It has not been sent, and still may be.
	WriteHeld Code = "write_held"
	// NotOwner means that the tab or CDP session belongs to another session or to the person.
	NotOwner Code = "not_owner"
	// UseNewTab means that `Target.createTarget` was called in place of `new_tab()`.
	UseNewTab Code = "use_new_tab"
	// HostNotAllowed means that a document lies outside the session's allowed hosts, or on a site that the person keeps agents out of.
	HostNotAllowed Code = "host_not_allowed"
	// TabGone means that the tab was closed, or taken by the person.
	TabGone Code = "tab_gone"
	// TabCrashed means that the tab's renderer died. `goto_url` or `reload` recovers it.
	TabCrashed Code = "tab_crashed"
)

// Helpers and scripts.
const (
	// UnknownHelper means that no helper has that name.
	UnknownHelper Code = "unknown_helper"
	// InvalidURL means that the text is not a URL that a tab can load.
	InvalidURL Code = "invalid_url"
	// NavigationFailed means that the document did not load.
	NavigationFailed Code = "navigation_failed"
	// InvalidSelector means that the selector cannot be parsed.
	InvalidSelector Code = "invalid_selector"
	// NotFound means that nothing matches the selector, option or name.
	NotFound Code = "not_found"
	// AmbiguousSelector means that several visible elements match.
	AmbiguousSelector Code = "ambiguous_selector"
	// StaleRef means that the ref's element is gone or has been relabelled.
	StaleRef Code = "stale_ref"
	// NotVisible means that the element is hidden or cannot be scrolled into view.
	NotVisible Code = "not_visible"
	// Covered means that another element would get the input.
	Covered Code = "covered"
	// Unstable means that the element kept moving.
	Unstable Code = "unstable"
	// Disabled means that the element or option is disabled.
	Disabled Code = "disabled"
	// NotEditable means that the element is read-only, or not of the kind that the helper works on.
	NotEditable Code = "not_editable"
	// InputRejected means that the input was sent and the page did not take it.
	InputRejected Code = "input_rejected"
	// OutcomeUnknown means that the input was sent and its effect could not be confirmed. It is not repeated.
	OutcomeUnknown Code = "outcome_unknown"
	// DialogOpen means that a dialog blocks the page until `handle_dialog`.
	DialogOpen Code = "dialog_open"
	// NoDialog means that there is no dialog to answer.
	NoDialog Code = "no_dialog"
	// PageUnresponsive means that the page's script kept the tab busy for 5 s, and was terminated where Chrome allows that.
	PageUnresponsive Code = "page_unresponsive"
	// JSError means that the expression given to `js` threw, or lost its page.
	JSError Code = "js_error"
	// DownloadFailed means that the browser cancelled the download.
	DownloadFailed Code = "download_failed"
	// HTTPError means that an HTTP request failed or was answered with an error status.
	HTTPError Code = "http_error"
	// PythonNotFound means that no Python 3 could be started.
	PythonNotFound Code = "python_not_found"
	// PythonError means that the script raised an exception or exited with a failure.
	PythonError Code = "python_error"
	// PythonDied means that the interpreter ended or was replaced, and its variables are gone.
	PythonDied Code = "python_died"
)
