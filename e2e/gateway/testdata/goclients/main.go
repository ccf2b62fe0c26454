// Command goclients opens a page with a Go CDP client, and sends its form: goclients chromedp|rod WS_URL PAGE_URL
package main

import (
	"context"
	"log"
	"os"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
	"github.com/go-rod/rod"
)

func main() {
	name, endpoint, url := os.Args[1], os.Args[2], os.Args[3]
	if name == "rod" {
		page := rod.New().ControlURL(endpoint).MustConnect().MustPage(url)
		page.MustElement("#name").MustInput(name)
		page.MustElement("#send").MustClick()
		page.MustElement("h1")
		return
	}
	allocator, _ := remote.NewAllocator(context.Background(), endpoint)
	tab, _ := chromedp.NewContext(allocator) // cancelling it would close the tab
	err := chromedp.Do(tab, chromedp.Navigate(url), chromedp.SendKeys(chromedp.CSS("#name"), name),
		chromedp.Click(chromedp.CSS("#send")), chromedp.WaitVisible(chromedp.CSS("h1")))
	if err != nil {
		log.Fatal(err)
	}
}
