package dashboard

import (
	"flag"
	"fmt"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
	"github.com/webhelm/webhelm/host/client"
)

var picture = flag.String("picture", "", "write the README's screenshot to this file")

// TestTheReadmesPicture stages the scene of docs/images/dashboard.png.
func TestTheReadmesPicture(t *testing.T) {
	t.Parallel()
	h, docs := rig.NewHome(t, rig.Headless), rig.PythonDocs(t)
	shop := rig.ServeDemo(t)
	for _, name := range []string{"Back office", "Research"} {
		if _, err := h.Client().EnsureWorkspace(t.Context(), client.WorkspaceOptions{Name: name, Size: 4}); err != nil {
			t.Fatal(err)
		}
	}
	start := func(workspace, name, url string) *rig.Session {
		return h.Start(url, "--workspace", workspace, "--name", name)
	}
	start("Back office", "orders", shop("shop")).Exec(`fill_input("#order", "1042"); click("text=Export CSV")`)
	invoices := start("Back office", "invoices", shop("billing"))
	start("Back office", "rates", shop("wiki")).Fails(`click("text=Save", timeout=0.1)`, "not_found")
	start("Research", "tutorial", docs+"/tutorial/index.html").Exec(`click('role=link[name="5. Data Structures"]', timeout=60)`)
	changes := start("Research", "changes", docs+"/whatsnew/3.11.html")
	start("Research", "search", docs+"/search.html").Exec(`fill_input("label=Search", "zipapp"); press_key("Enter"); wait_for_text("Search finished", timeout=60)`)

	viewer := openDashboard(t, h)
	asked := invoices.InBackground(`request_human("Please enter the code from your authenticator app."); "answered"`)
	working := changes.InBackground(`wait_for_text("Release highlights for 3.12", timeout=600)`)
	viewer.Exec(`set_viewport(1000, 884); reads("An agent needs you"); reads('Could not find "Save"'); reads("Working")
until("document.querySelectorAll('.thumbnail img[src]').length === 6")`)
	if *picture != "" {
		viewer.Exec(fmt.Sprintf(`wait(3); capture_screenshot(%q)`, *picture))
	}
	viewer.Exec(`press("Done")`)
	if got := asked(); got != "answered" {
		t.Errorf("the agent got %q", got)
	}
	h.Must("session", "stop", changes.ID)
	working()
}
