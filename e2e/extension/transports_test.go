package extension

import (
	"strings"
	"testing"
)

func TestBothTransports(t *testing.T) {
	t.Parallel()
	inBrowsers(t, plan{
		personal: scenes{largeValuesCross, filesCross, framesOfOtherSitesWork},
	})
}

func largeValuesCross(t *testing.T, d *desk) {
	equal(t, d.Start(d.site+"/a").Exec(`import json
text = 'é😀"\\<' * 600_000
js(json.dumps(text, ensure_ascii=False), timeout=60) == text, len(text.encode()) > 5_000_000`), "[true,true]")
}

func filesCross(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	s.Expect(`open(capture_screenshot(), "rb").read()[1:4].decode()`, "PNG")
	s.Expect(`click("#file"); file = wait_for_download()
upload_file("input", file["path"])
file["filename"], js("document.querySelector('input').files[0].text()")`, `["report.csv","a,b\n"]`)
}

func framesOfOtherSitesWork(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a?frame=" + strings.Replace(d.site, "127.0.0.1", "localhost", 1) + "/inner")
	s.Expect(`js("count.remove()"); click("#count")
js("location.hostname + count.textContent", target_id=iframe_target("localhost"))`, "localhost1")
}
