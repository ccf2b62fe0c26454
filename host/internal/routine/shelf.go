package routine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/internal/textfile"
)

const extension = ".yaml"

// Shelf is the folder of routines. It reads a file anew for each use, so that an edit needs no restart.
type Shelf struct{ Dir string }

// ShelfIn returns that of a state folder.
func ShelfIn(stateFolder string) Shelf { return Shelf{filepath.Join(stateFolder, home.Routines)} }

var names = sync.OnceValue(func() (patterns struct{ valid, device *regexp.Regexp }) {
	patterns.valid = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{Nd}_-]{0,47}$`)
	patterns.device = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
	return patterns
})

// CheckName refuses what would not be the same file's name on every system.
func CheckName(name string) error {
	if !names().valid.MatchString(name) || names().device.MatchString(name) {
		return fault.New(fault.InvalidArgument, "%.60q cannot name a routine", name).Then("use up to 48 small letters, digits, - and _, as in new-ticket")
	}
	return nil
}

// Path is where a routine's file is, or would be.
func (s Shelf) Path(name string) string { return filepath.Join(s.Dir, name+extension) }

// Names lists the files that are there, in order.
func (s Shelf) Names() (all []string) {
	entries, _ := os.ReadDir(s.Dir) // there is no folder before the first routine
	for _, entry := range entries {
		if name, isRoutine := strings.CutSuffix(entry.Name(), extension); isRoutine && !strings.HasPrefix(name, ".") {
			all = append(all, name)
		}
	}
	return all
}

func (s Shelf) find(name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if _, err := os.Stat(s.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fault.New(fault.UnknownRoutine, "there is no routine %q", name).Then("see `webhelm routine list` or list_routines()")
}

// Read returns a routine's file as it is.
func (s Shelf) Read(name string) (string, error) {
	if err := s.find(name); err != nil {
		return "", err
	}
	return textfile.Read(s.Path(name))
}

// Load reads and checks a routine. The file's name is the routine's, so that a copy is a new one.
func (s Shelf) Load(name string) (*Routine, error) {
	text, err := s.Read(name)
	if err != nil {
		return nil, err
	}
	r, err := Parse(s.Path(name), text)
	if err == nil {
		r.Name = name
	}
	return r, err
}

// All returns the routines that can be read, and the errors of the others.
func (s Shelf) All() (all []*Routine, broken []error) {
	for _, name := range s.Names() {
		if r, err := s.Load(name); err != nil {
			broken = append(broken, err)
		} else {
			all = append(all, r)
		}
	}
	return all, broken
}

// Save writes a routine in place of any with its name. It refuses one that Load would.
func (s Shelf) Save(r *Routine) error {
	text := r.Text()
	_, err := Parse("the new routine", text)
	if err = cmp.Or(CheckName(r.Name), err); err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(s.Dir, 0o700), home.ReplaceFile(s.Path(r.Name), []byte(text))); err != nil {
		return home.Unwritable(s.Dir, err)
	}
	return nil
}

// Delete removes a routine's file, also one that cannot be read.
func (s Shelf) Delete(name string) error {
	if err := s.find(name); err != nil {
		return err
	}
	if err := os.Remove(s.Path(name)); err != nil {
		return home.Unwritable(s.Dir, err)
	}
	return nil
}
