package workspace

import "testing"

func TestHosts(t *testing.T) {
	hosts, err := ParseHosts([]string{" Example.COM ", "*.shop.test", "localhost:3000", "secure.test:443", "[::1]:80"})
	if err != nil {
		t.Fatal(err)
	}
	for url, allowed := range map[string]bool{
		"https://example.com/a%zz": true, "http://EXAMPLE.com.:8080": true, "https://a.b.shop.test/": true, "http://localhost:3000/x": true,
		"https://secure.test/": true, "http://[::1]/": true, "about:blank": true, "data:text/html,x": true,
		"https://www.example.com/": false, "https://shop.test/": false, "https://evilshop.test/": false, "http://localhost:3001/": false,
		"http://secure.test/": false, "https://example.com@evil.test/": false, `https://evil.test\@example.com/`: false,
		"https://example.com.evil.test/": false, "https://evil.test/?example.com": false, "file:///etc/passwd": false, "about:settings": false, "": false,
	} {
		if got := hosts.Check(url) == nil; got != allowed {
			t.Errorf("%s: allowed is %v", url, got)
		}
	}
	for entry, narrower := range map[string]bool{
		"example.com:81": true, "a.shop.test": true, "*.a.shop.test": true, "*.shop.test": true,
		"*.example.com": false, "localhost": false, "shop.test": false, "*.test": false,
	} {
		if _, err := hosts.Narrow([]string{entry}); (err == nil) != narrower {
			t.Errorf("narrowing to %s: %v", entry, err)
		}
	}
	for _, entry := range []string{"", "*", "https://a.test", "a.test/x", "a.test:0", "a..test", "a.*.test", "bücher.test"} {
		if _, err := ParseHosts([]string{entry}); err == nil {
			t.Errorf("%q was taken for a host", entry)
		}
	}
}
