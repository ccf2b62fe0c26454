// Command chrome stands in for chrome.exe. It has the test start a Linux Chromium with its arguments,
// joins the handles that it inherited to that browser's pipe, and lives as long as the browser does.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
)

// launcher is the test's address, set when this is linked.
var launcher string

func main() {
	form := url.Values{"managed": {os.Getenv("WEBHELM_MANAGED_HOME")}}
	var in, out uintptr
	for _, arg := range os.Args[1:] {
		if _, err := fmt.Sscanf(arg, "--remote-debugging-io-pipes=%d,%d", &in, &out); err != nil {
			form.Add("arg", arg)
		}
	}
	request, err := http.NewRequest(http.MethodGet, launcher+"?"+form.Encode(), nil)
	if err != nil {
		log.Fatal(err)
	}
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"pipe"}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil || reply.StatusCode != http.StatusSwitchingProtocols {
		log.Fatal(reply, err)
	}
	go io.Copy(reply.Body.(io.Writer), os.NewFile(in, "in"))
	io.Copy(os.NewFile(out, "out"), reply.Body)
}
