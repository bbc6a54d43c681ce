package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon/tenon/tenontest"
)

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWatchFollowsEachWayOfSaving(t *testing.T) {
	const file = "sources: {e: {type: echo, word: '%s${TENON_TEST_WORD:-}'}}"
	path := write(t, fmt.Sprintf(file, "first"))
	synctest.Test(t, func(t *testing.T) {
		srv, err := load(path)
		if err != nil {
			t.Fatal(err)
		}
		c := tenontest.Connect(t, srv.Server, nil)
		go srv.Watch(t.Context())
		says := func(word string) {
			t.Helper()
			time.Sleep(time.Second)
			c.Call("echo", `{"text":"!"}`).OK(word + "!")
		}
		save(t, path, fmt.Sprintf(file, "in place"))
		says("in place")

		os.Remove(path)
		says("in place")
		save(t, path+"~", fmt.Sprintf(file, "renamed"))
		os.Rename(path+"~", path)
		says("renamed")

		save(t, filepath.Join(filepath.Dir(path), ".env"), "TENON_TEST_WORD=+env")
		says("renamed+env")

		growing := fmt.Sprintf(file, "whole") + "\n#"
		for range 10 {
			growing += "#"
			save(t, path, growing)
			time.Sleep(100 * time.Millisecond)
			c.Call("echo", `{"text":"!"}`).OK("renamed")
		}
		says("whole+env")

		save(t, path+".v2", fmt.Sprintf(file, "linked"))
		if os.Symlink(path+".v2", path+"~") == nil { // as Kubernetes swaps a ConfigMap
			os.Rename(path+"~", path)
			says("linked+env")
		}
	})
}

func TestReloadDropsNoCall(t *testing.T) {
	const reloads = 200
	for _, late := range []bool{false, true} {
		file := fmt.Sprintf("sources: {e: {type: echo, late: %t, word: WORD}}", late)
		path := write(t, file)
		srv, err := load(path)
		if err != nil {
			t.Fatal(err)
		}
		c := tenontest.Connect(t, srv.Server, nil)
		var callers sync.WaitGroup
		done := make(chan struct{})
		for range 4 {
			callers.Go(func() {
				for !t.Failed() {
					select {
					case <-done:
						return
					default:
						c.Call("echo", `{"text":"!"}`).OK("!")
					}
				}
			})
		}
		c.Call("echo", `{"text":"!"}`).OK("WORD!")
		for n := range reloads {
			save(t, path, strings.Replace(file, "WORD", fmt.Sprint("v", n), 1))
			if err := srv.Reload(); err != nil {
				t.Error(err)
			}
		}
		close(done)
		callers.Wait()
		c.Call("echo", `{"text":"!"}`).OK(fmt.Sprint("v", reloads-1, "!"))
	}
}
