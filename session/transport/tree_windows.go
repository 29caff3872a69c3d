package transport

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a Job Object. Windows ends its processes when the handle closes, so
// they go even if we are killed.
type tree struct {
	leader *os.Process
	job    windows.Handle
}

func startTree(path string, c Command, files []*os.File) (tree, error) {
	// Suspended, so that it cannot start a process before it is in the job. In
	// its own group, so that Ctrl-C reaches only us.
	const flags = windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
	attributes := &syscall.SysProcAttr{CreationFlags: flags}
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".cmd" || extension == ".bat" {
		line, err := batchCommandLine(path, c.Args)
		if err != nil {
			return tree{}, err
		}
		attributes.CmdLine = line
		path = cmp.Or(os.Getenv("ComSpec"), filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe"))
	}
	job, err := newJob()
	if err != nil {
		return tree{}, err
	}
	leader, err := os.StartProcess(path, append([]string{path}, c.Args...),
		&os.ProcAttr{Dir: c.Dir, Env: c.environment(), Files: files, Sys: attributes})
	if err == nil {
		err = joinAndResume(job, leader)
		if err != nil {
			_ = leader.Kill()
			_, _ = leader.Wait()
		}
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return tree{}, err
	}
	return tree{leader, job}, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}

func joinAndResume(job windows.Handle, process *os.Process) error {
	var joinErr error
	err := process.WithHandle(func(handle uintptr) {
		joinErr = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	if err := errors.Join(err, joinErr); err != nil {
		return err
	}
	// os.StartProcess keeps no handle to the first thread, so look it up.
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if int(entry.OwnerProcessID) != process.Pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

// wait returns how the leader ended.
func (t tree) wait() (syscall.WaitStatus, error) {
	state, err := t.leader.Wait()
	if err != nil {
		return syscall.WaitStatus{}, err
	}
	return syscall.WaitStatus{ExitCode: uint32(state.ExitCode())}, nil
}

// signal ends the job whatever the signal: Windows has no gentler one.
func (t tree) signal(syscall.Signal) {
	_ = windows.TerminateJobObject(t.job, 1)
}

func (t tree) isEmpty() bool {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, which x/sys does not define.
	accounting := new(struct {
		_               [4]int64
		_, _, active, _ uint32
	})
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(accounting)), uint32(unsafe.Sizeof(*accounting)), nil)
	return err != nil || accounting.active == 0
}

func (t tree) release() { _ = windows.CloseHandle(t.job) }
