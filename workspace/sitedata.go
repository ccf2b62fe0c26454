package workspace

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
)

// touchesSiteData is true of the calls that read or change the cookies or storage of whichever site they name.
func touchesSiteData(domain, method string) bool {
	switch method {
	case "Network.getCookies", "Network.getAllCookies", "Network.setCookie", "Network.setCookies", "Network.deleteCookies",
		"Page.deleteCookie", "Network.deleteDeviceBoundSession", "Network.enableDeviceBoundSessions":
		return true
	}
	return slices.Contains([]string{"Storage", "DOMStorage", "IndexedDB", "CacheStorage", "ServiceWorker", "BackgroundService", "FileSystem"}, domain)
}

// isAboutOwnPage is true of those among them that keep to the tab's own documents when they name no site.
func isAboutOwnPage(method string) bool {
	return strings.HasSuffix(method, ".disable") || slices.Contains([]string{
		"Network.getCookies", "DOMStorage.enable", "IndexedDB.enable", "Storage.getStorageKey", "Storage.getStorageKeyForFrame",
	}, method)
}

// siteParams lists, for each call that may name a site, the parameters that Chrome reads one from.
// Chrome ignores any other, so an allowed site there must not vouch for a call about every site.
func siteParams(domain, method string) []string {
	switch method {
	case "Network.getCookies":
		return []string{"urls"}
	case "Network.setCookies", "Storage.setCookies":
		return []string{"cookies"}
	case "Network.setCookie", "Network.deleteCookies", "Page.deleteCookie":
		return []string{"url", "domain"}
	case "Storage.clearDataForOrigin", "Storage.getUsageAndQuota", "Storage.overrideQuotaForOrigin",
		"Storage.trackCacheStorageForOrigin", "Storage.untrackCacheStorageForOrigin",
		"Storage.trackIndexedDBForOrigin", "Storage.untrackIndexedDBForOrigin",
		"ServiceWorker.deliverPushMessage", "ServiceWorker.dispatchSyncEvent", "ServiceWorker.dispatchPeriodicSyncEvent":
		return []string{"origin"}
	case "ServiceWorker.unregister", "ServiceWorker.updateRegistration", "ServiceWorker.startWorker", "ServiceWorker.skipWaiting":
		return []string{"scopeURL"}
	case "Storage.deleteStorageBucket":
		return []string{"bucket"}
	case "FileSystem.getDirectory":
		return []string{"bucketFileSystemLocator"}
	}
	switch {
	case strings.HasSuffix(method, "ForStorageKey") || method == "Storage.setStorageBucketTracking":
		return []string{"storageKey"}
	case domain == "DOMStorage":
		return []string{"storageId"}
	case domain == "IndexedDB" || domain == "CacheStorage":
		return []string{"securityOrigin", "storageKey", "storageBucket", "cacheId"}
	}
	return nil
}

// checkSiteData keeps a session with allowed hosts to the cookies and storage of those.
func (s Scope) checkSiteData(domain, method string, given params) error {
	if len(s.Hosts) == 0 || !touchesSiteData(domain, method) {
		return nil
	}
	var sites []namedSite
	for _, key := range siteParams(domain, method) {
		var value any
		if json.Unmarshal(given[key], &value) == nil {
			sites = append(sites, sitesIn(key, value)...)
			given[key], _ = json.Marshal(value) // of a repeated key, Chrome gets the value that was checked
		}
	}
	if len(sites) == 0 && !isAboutOwnPage(method) && (siteParams(domain, method) == nil || string(given["cookies"]) != "[]") {
		return fault.New(fault.NotAllowed, "%s reaches the cookies or storage of sites outside this session's hosts (%s)", method, strings.Join(s.Hosts, ", ")).
			Then("use a call that names one of those, such as Network.getCookies or Storage.clearDataForOrigin")
	}
	for _, site := range sites {
		if !site.isIn(s.Hosts) {
			return fault.New(fault.HostNotAllowed, "%s names %.200q, which is outside this session's hosts (%s)", method, site.name, strings.Join(s.Hosts, ", ")).
				Then("keep to the cookies and storage of those, or start a session that allows it")
		}
	}
	return nil
}

// namedSite is a cookie's domain, or else text that begins with an origin: a URL, a storage key or a cache's id.
type namedSite struct {
	name     string
	isDomain bool
}

func sitesIn(key string, value any) (sites []namedSite) {
	switch value := value.(type) {
	case string:
		if value != "" {
			return []namedSite{{value, key == "domain"}}
		}
	case []any:
		for _, item := range value {
			sites = append(sites, sitesIn(key, item)...)
		}
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			if slices.Contains([]string{"url", "domain", "securityOrigin", "storageKey"}, inner) {
				sites = append(sites, sitesIn(inner, value[inner])...)
			}
		}
	}
	return sites
}

func (n namedSite) isIn(hosts Hosts) bool {
	if !n.isDomain {
		// Check passes a blob: address, whose origin may be any site's.
		return strings.HasPrefix(strings.ToLower(n.name), "http") && hosts.Check(n.name) == nil
	}
	name, valid := canonicalHost(strings.Trim(strings.ToLower(strings.TrimPrefix(n.name, ".")), "[]"))
	return valid && slices.ContainsFunc(hosts, func(entry string) bool {
		_, port := splitEntry(entry) // a cookie belongs to every port of its host
		return hosts.covers(name, port)
	})
}
