package workspace

import (
	"regexp"

	"github.com/webhelm/webhelm/host/fault"
)

// CheckIdentity refuses a name that no identity can have.
func CheckIdentity(name string) error {
	if fits, _ := regexp.MatchString(`^[\pL\pN][\pL\pM\pN._@+-]{0,63}$`, name); fits {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%.80q is not an identity's name", name).
		Then("use 1 to 64 letters, digits and . _ @ + -, starting with a letter or a digit")
}
