// Command chrome stands in for chrome.exe. It has the test start a Linux Chromium
// with its arguments, passes on what that prints, and lives as long as it does.
package main

import (
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
)

// launcher is the test's address, set when this is linked.
var launcher string

func main() {
	reply, err := http.PostForm(launcher, url.Values{"arg": os.Args[1:], "managed": {os.Getenv("WEBHELM_MANAGED_HOME")}})
	if err == nil {
		_, err = io.Copy(os.Stderr, reply.Body)
	}
	if err != nil {
		log.Fatal(err)
	}
}
