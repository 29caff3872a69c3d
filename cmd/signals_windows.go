package cmd

import "os"

func notifyUserSignals(chan<- os.Signal) {}
