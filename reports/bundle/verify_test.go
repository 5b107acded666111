package bundle

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"testing"
	"time"

	"callwatch/internal/testenv"
	"callwatch/schemas"
	"callwatch/store/ledger"
)

func TestNothingCanBeSlippedIntoABundle(t *testing.T) {
	keys, err := ledger.NewKeys(schemas.Key{1})
	testenv.Must(t, err)
	files := map[string][]byte{"report.html": []byte("what happened")}
	testenv.Must(t, addManifest(files, keys, "inc_1", time.Now()))
	for _, test := range []struct {
		name string
		mode fs.FileMode
		want string
	}{
		{"proofs/", fs.ModeDir, "<nil>"},
		{"report.html\x00/", fs.ModeDir, "report.html\x00/ was altered or added"},
		{"notes.txt", 0, "notes.txt was altered or added"},
		{"report.html", 0, "it holds report.html twice"},
		{"report.html", fs.ModeDir, "it holds report.html twice"},
	} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for name, content := range files {
			file, err := archive.Create(name)
			testenv.Must(t, err)
			_, err = file.Write(content)
			testenv.Must(t, err)
		}
		extra := &zip.FileHeader{Name: test.name}
		extra.SetMode(test.mode)
		_, err := archive.CreateHeader(extra)
		testenv.Must(t, err, archive.Close())
		bundle, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
		testenv.Must(t, err)
		if _, err := Verify(bundle, keys.PublicKey); fmt.Sprint(err) != test.want {
			t.Errorf("with %s as %v: got %v, want %s", test.name, test.mode, err, test.want)
		}
	}
}
