package helper

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
)

// Reason says why something failed, as a clause for a person who is no programmer. It repeats nothing of the error's text.
func Reason(failure *fault.Error) string {
	if failure.Code == fault.NavigationFailed {
		if found := netError().FindString(failure.Cause); found != "" {
			return NetworkReason(found)
		}
	}
	return cmp.Or(reasons()[failure.Code], "something went wrong")
}

// StatusReason is Reason for an HTTP status of 400 or more.
func StatusReason(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "the site asked for a login"
	case status == http.StatusForbidden:
		return "the site refused access"
	case status == http.StatusNotFound || status == http.StatusGone:
		return "the site has no such page"
	case status == http.StatusTooManyRequests:
		return "the site had too many requests"
	case status >= http.StatusInternalServerError:
		return "the site answered with an error"
	}
	return "the site rejected the request"
}

var netError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`net::ERR_\w+`) })

// NetworkReason is Reason for one of Chrome's errors, such as net::ERR_NAME_NOT_RESOLVED.
func NetworkReason(chromeError string) string {
	for _, known := range [][2]string{
		{"NAME_NOT_RESOLVED", "no site has that name"},
		{"INTERNET_DISCONNECTED", "there was no internet connection"},
		{"CONNECTION_REFUSED", "the site could not be reached"},
		{"UNREACHABLE", "the site could not be reached"},
		{"TIMED_OUT", "the site did not answer in time"},
		{"CERT", "the site's certificate is not trusted"},
		{"SSL", "no secure connection could be made"},
		{"AUTH", "the site asked for a login"},
		{"REDIRECTS", "the site kept redirecting"},
		{"RESPONSE_CODE", "the site answered with an error"},
		{"FILE_NOT_FOUND", "there is no such file"},
		{"BLOCKED", "the browser blocked it"},
		{"UNSAFE", "the browser blocked it"},
		{"ABORTED", "it was broken off"},
	} {
		if strings.Contains(chromeError, known[0]) {
			return known[1]
		}
	}
	return "the connection failed"
}

// reasons has every code of package fault.
var reasons = sync.OnceValue(func() map[fault.Code]string {
	all := map[fault.Code]string{}
	for reason, codes := range map[string][]fault.Code{
		"the instruction had a mistake in it": {
			fault.InvalidArgument, fault.InvalidSelector, fault.UnknownHelper, fault.UnknownMethod, fault.UseNewTab, fault.InvalidThreadID,
		},
		"that is not allowed":                       {fault.NotAllowed},
		"this browser cannot do that":               {fault.Unsupported},
		"it took too long":                          {fault.Timeout, fault.ExecutionTimeout},
		"it was interrupted":                        {fault.Cancelled},
		"it was too large":                          {fault.TooLarge},
		"a file could not be read or written":       {fault.FileError},
		"webhelm had an error of its own":           {fault.Internal},
		"webhelm could not use its stored data":     {fault.HomeUnwritable, fault.StoreCorrupt, fault.StoreNewer},
		"webhelm was not running":                   {fault.DaemonUnavailable},
		"a part of webhelm needs an update":         {fault.VersionMismatch},
		"the disk was full":                         {fault.DiskFull},
		"no browser is installed":                   {fault.BrowserNotFound},
		"the browser did not start":                 {fault.BrowserLaunchFailed, fault.ProfileLocked},
		"the browser did not answer":                {fault.BrowserUnreachable, fault.BrowserUnavailable},
		"the browser was closed":                    {fault.BrowserGone},
		"the browser refused":                       {fault.CDPError},
		"there was no room for another tab":         {fault.WorkspaceFull},
		"the session was stopped":                   {fault.UnknownSession, fault.SessionUnavailable},
		"the session was paused":                    {fault.Paused},
		"a person declined the change":              {fault.Declined},
		"changes are not allowed here":              {fault.WriteDenied},
		"the change had not been approved yet":      {fault.WriteHeld},
		"the tab belongs to someone else":           {fault.NotOwner},
		"the agent is not allowed on that site":     {fault.HostNotAllowed},
		"the tab was closed or taken away":          {fault.TabGone},
		"the tab crashed":                           {fault.TabCrashed},
		"that is not a web address":                 {fault.InvalidURL},
		"the page did not load":                     {fault.NavigationFailed, fault.ThreadLoadFailed},
		"something that it needed was not there":    {fault.NotFound, fault.ComposerNotFound},
		"several things on the page matched":        {fault.AmbiguousSelector},
		"the page had changed since it was seen":    {fault.StaleRef},
		"it was hidden":                             {fault.NotVisible},
		"something else was covering it":            {fault.Covered},
		"it kept moving":                            {fault.Unstable},
		"it was disabled":                           {fault.Disabled},
		"it cannot be changed that way":             {fault.NotEditable},
		"the page did not accept it":                {fault.InputRejected, fault.ComposerInputFailed},
		"it is not known whether that took effect":  {fault.OutcomeUnknown, fault.SendClickFailed, fault.SubmissionUnverified},
		"the page was waiting for an answer":        {fault.DialogOpen},
		"the page was not asking anything":          {fault.NoDialog},
		"the page had frozen":                       {fault.PageUnresponsive},
		"the code ran into an error":                {fault.JSError, fault.PythonError, fault.NodeFailed},
		"the download was broken off":               {fault.DownloadFailed},
		"the request failed":                        {fault.HTTPError},
		"Python is not installed":                   {fault.PythonNotFound},
		"Python ended unexpectedly":                 {fault.PythonDied},
		"its file has a mistake in it":              {fault.CompileFailed, fault.InvalidRoutine, fault.InvalidManifest, fault.InvalidConfig},
		"it reached its limit":                      {fault.StepLimit, fault.TokenLimit},
		"a step cannot be repeated":                 {fault.NotReplayable},
		"some rows were not done":                   {fault.RowsFailed},
		"the AI model's key is missing or wrong":    {fault.MissingAPIKey, fault.APIKeyRefused},
		"the AI model gave no usable answer":        {fault.ModelRateLimited, fault.ModelRefused, fault.ModelError},
		"the site did not look as expected":         {fault.UnrecognisedMarkup, fault.ThreadRedirectMismatch},
		"the site asked for a login":                {fault.AuthenticationRequired, fault.LoginExpired},
		"the site asked for a check by a person":    {fault.ChallengeRequired},
		"the conversation takes no more messages":   {fault.ConversationTooLong},
		"the site had too many requests":            {fault.RateLimited},
		"the message could not be sent":             {fault.SendNotReady, fault.DeliveryFailed, fault.IdempotencyConflict},
		"the site did not respond as it did before": {fault.UnexpectedOutcome},
		"a stored password was not available":       {fault.UnknownSecret, fault.SecretUnavailable, fault.SecretMissing},
		"something that it needed was in use": {
			fault.WorkspaceBusy, fault.IdentityBusy, fault.ProfileBusy, fault.ConversationRunning, fault.ConversationBusy,
		},
		"nothing has that name": {
			fault.UnknownWorkspace, fault.UnknownIdentity, fault.UnknownConversation, fault.UnknownPlatform, fault.UnknownAction,
			fault.UnknownProfile, fault.UnknownQueueItem, fault.UnknownRoutine,
		},
	} {
		for _, code := range codes {
			all[code] = reason
		}
	}
	return all
})
