package write

import "bytes"

// ResendPhrase is the status text of the redirect by which a parked write is sent after all. That is no answer of its server's.
const ResendPhrase = "Resent by webhelm"

// IsResend reports whether the parameters of a Network.requestWillBeSent event are those of such a redirect.
func IsResend(params []byte) bool {
	return bytes.Contains(params, []byte(`"statusText":"`+ResendPhrase+`"`))
}
