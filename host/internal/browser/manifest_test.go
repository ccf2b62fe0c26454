package browser

import (
	"encoding/json"
	"os"
	"testing"
)

func TestTheExtensionAndDoctorWantTheSameChrome(t *testing.T) {
	content, err := os.ReadFile("../../../manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		Oldest int `json:"minimum_chrome_version,string"`
	}
	if err := json.Unmarshal(content, &manifest); err != nil || manifest.Oldest != oldestSupported {
		t.Errorf("the manifest admits Chrome %d, and doctor %d: %v", manifest.Oldest, oldestSupported, err)
	}
}
