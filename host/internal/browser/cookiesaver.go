package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/systeminfo"

	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// rescueFile holds a profile's cookies from a full disk until the next launch.
const rescueFile = "webhelm-cookies.json"

type rescue struct {
	// Run is the one in which Chrome could not write them.
	Run     string   `json:"run"`
	Cookies []Cookie `json:"cookies"`
}

// CookieSaver keeps the cookies of one run of a launched browser through crashes and a full disk.
// It is not safe for concurrent use.
type CookieSaver struct {
	dir, run string
	// rescuing is set once the disk has been full. After a failed write, Chrome saves no cookie until it restarts.
	rescuing bool
	// cookies are the last that were read, when Chrome's store had this time and its network process this id.
	cookies    []Cookie
	written    time.Time
	networkPID int
}

// NewCookieSaver takes over from the saver of an earlier daemon.
func NewCookieSaver(userDataDir, run string) *CookieSaver {
	return &CookieSaver{dir: userDataDir, run: run, rescuing: readRescue(userDataDir).Run == run}
}

// Run names the run of the browser.
func (s *CookieSaver) Run() string { return s.run }

// CheckRoom fails with disk_full if the cookies cannot be saved now.
func (s *CookieSaver) CheckRoom() error {
	err := home.CheckRoom(s.dir)
	s.rescuing = s.rescuing || err != nil
	return err
}

// Save puts the cookies on disk, through any tab of the profile.
func (s *CookieSaver) Save(ctx context.Context, tab *Channel) error {
	if err := FlushCookies(ctx, tab); err != nil {
		return err
	}
	written := s.storeTime()
	if !s.rescuing && written.Equal(s.written) {
		return nil
	}
	pid := networkPID(ctx, tab.conn.Browser())
	cookies, err := ReadCookies(ctx, tab)
	if err != nil || pid == 0 || networkPID(ctx, tab.conn.Browser()) != pid {
		return err // after a crash during the read, the next save reads again
	}
	if s.networkPID != 0 && s.networkPID != pid {
		// A network process that replaces a crashed one drops the cookies that have no expiry.
		lost := missingSessionCookies(s.cookies, cookies)
		if err := WriteCookies(ctx, tab, lost); err != nil {
			return err
		}
		cookies = append(cookies, lost...)
	}
	path := filepath.Join(s.dir, rescueFile)
	if !s.rescuing {
		_ = os.Remove(path) // the launch has restored it, and Chrome has now written it
	} else if now := (rescue{s.run, cookies}); !reflect.DeepEqual(now, readRescue(s.dir)) {
		if err := home.ReplaceFile(path, plainjson.Must(now)); err != nil {
			return err
		}
	}
	s.cookies, s.written, s.networkPID = cookies, written, pid
	return nil
}

// storeTime is when Chrome last wrote a cookie, in any of the folder's profiles. It is never zero.
func (s *CookieSaver) storeTime() time.Time {
	latest := time.Unix(0, 0)
	for _, pattern := range []string{"*/Cookies", "*/Network/Cookies"} {
		paths, _ := fs.Glob(os.DirFS(s.dir), pattern)
		for _, path := range paths {
			if info, err := os.Stat(filepath.Join(s.dir, path)); err == nil && info.ModTime().After(latest) {
				latest = info.ModTime()
			}
		}
	}
	return latest
}

// networkPID is -1 for a browser that has no such process, and 0 if it did not answer.
func networkPID(ctx context.Context, browser *Channel) int {
	var reply systeminfo.GetProcessInfoReply
	if browser.Send(Command("SystemInfo.getProcessInfo")).Wait(ctx, &reply) != nil {
		return 0
	}
	for _, info := range reply.ProcessInfo {
		if info.Type == "network.mojom.NetworkService" {
			return info.ID
		}
	}
	return -1
}

func missingSessionCookies(before, now []Cookie) []Cookie {
	return slices.DeleteFunc(slices.Clone(before), func(old Cookie) bool {
		return old.Expires > 0 || slices.ContainsFunc(now, func(c Cookie) bool {
			return c.Name == old.Name && c.Domain == old.Domain && c.Path == old.Path && bytes.Equal(c.PartitionKey, old.PartitionKey)
		})
	})
}

func readRescue(userDataDir string) (rescued rescue) {
	content, _ := os.ReadFile(filepath.Join(userDataDir, rescueFile))
	_ = json.Unmarshal(content, &rescued) // there is seldom one, and it is written whole
	return rescued
}

// restoreRescued replaces a new browser's cookies with those that its last run could not write.
func restoreRescued(ctx context.Context, browser *Channel, userDataDir string) error {
	rescued := readRescue(userDataDir)
	if rescued.Run == "" {
		return nil
	}
	if err := browser.Send(Command("Storage.clearCookies")).Wait(ctx, nil); err != nil {
		return err
	}
	return WriteCookies(ctx, browser, rescued.Cookies)
}
