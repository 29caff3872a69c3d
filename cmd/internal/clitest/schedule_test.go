package clitest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// waitingMark is the first line of a script that spends a second or more on
// timers, and little time on the processor.
const waitingMark = "# This script mostly waits.\n"

// Scripts run in two pools. Many can wait at once at no cost. Few may be busy at
// once, or they would delay the waiting ones past their timeouts.
var waitingPool, busyPool = newPools()

func newPools() (waiting, busy chan struct{}) {
	cores := runtime.GOMAXPROCS(0)
	if isWine() { // which works so hard to start a process that no script merely waits
		return make(chan struct{}, 2*cores), make(chan struct{}, cores)
	}
	return make(chan struct{}, 20), make(chan struct{}, max(4, 2*cores))
}

// runInPools is testscript.Run, with the pools in place of -parallel.
func runInPools(t *testing.T, params testscript.Params) {
	var running sync.WaitGroup
	defer running.Wait()
	pooled := pooledT{T: t, dir: params.Dir, running: &running}
	if params.Files != nil {
		params.Dir = "" // testscript takes only one of them
	}
	testscript.RunT(pooled, params)
}

// pooledT starts each script as a subtest, once its pool has room.
type pooledT struct {
	*testing.T
	dir     string
	running *sync.WaitGroup
}

func (t pooledT) Run(name string, script func(testscript.T)) {
	pool := busyPool
	text, _ := os.ReadFile(filepath.Join(t.dir, name+".txtar")) // testscript reports a failure
	if strings.HasPrefix(string(text), waitingMark) {
		pool = waitingPool
	}
	t.running.Go(func() {
		pool <- struct{}{}
		defer func() { <-pool }()
		t.T.Run(name, func(subtest *testing.T) { script(pooledT{T: subtest}) })
	})
}

// Parallel does nothing, since Run has given the script its own goroutine.
func (pooledT) Parallel() {}

func (pooledT) Verbose() bool { return testing.Verbose() }
