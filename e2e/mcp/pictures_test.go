package mcp_test

import (
	"bytes"
	"image"
	_ "image/png"
	"os"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestAPictureFitsAModel(t *testing.T) {
	t.Parallel()
	c := connect(t, rig.Shared(t, rig.Headless), "--tools", "core", "--no-look")
	c.call("goto_url", object{"url": "data:text/html,<body style='margin:0;height:9000px'><h1>Tall</h1>"})
	for _, tc := range []struct {
		args   object
		height int
	}{{object{}, 2000}, {object{"path": "tall.webp"}, 2000}, {object{"max_dim": 3000}, 3000}, {object{"max_dim": 9000}, 8000}} {
		tc.args["full"] = true
		shot := c.call("capture_screenshot", tc.args)
		if size, _, err := image.DecodeConfig(bytes.NewReader(shot.Content[0].Data)); err != nil || size.Height != tc.height {
			t.Errorf("%v is shown %d high: %v", tc.args, size.Height, err)
		}
		if len(tc.args) == 1 {
			c.blocks(shot, false, "", ".png", "×9000 pixels, and is shown at")
			file, _ := os.ReadFile(shot.text())
			if size, _, err := image.DecodeConfig(bytes.NewReader(file)); err != nil || size.Height != 9000 {
				t.Errorf("the file is %d high: %v", size.Height, err)
			}
		}
	}
}
