package dashboard

import (
	"flag"
	"fmt"
	"path/filepath"

	"github.com/webhelm/webhelm/e2e/rig"
)

var screens = flag.String("screens", "", "save pictures of a session's page in this folder, for a person to look at")

func takePicture(viewer *rig.Session, name string) {
	if *screens != "" {
		viewer.Exec(fmt.Sprintf(`time.sleep(1); capture_screenshot(%q)`, filepath.Join(*screens, name+".png")))
	}
}

// takePictures takes one in each colour scheme, on a desktop and on a phone.
func takePictures(viewer *rig.Session, name string) {
	if *screens == "" {
		return
	}
	for _, device := range []struct{ name, size, touch string }{
		{"phone", "width=390, height=760, mobile=True", "True"}, {"desktop", "width=1280, height=800, mobile=False", "False"},
	} {
		for _, scheme := range []string{"dark", "light"} {
			viewer.Exec(fmt.Sprintf(`cdp('Emulation.setDeviceMetricsOverride', deviceScaleFactor=1, %s)
cdp('Emulation.setTouchEmulationEnabled', enabled=%s)
cdp('Emulation.setEmulatedMedia', features=[dict(name='prefers-color-scheme', value=%q)])`, device.size, device.touch, scheme))
			takePicture(viewer, name+"-"+device.name+"-"+scheme)
		}
	}
}
