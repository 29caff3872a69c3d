package calllog

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// A call that becomes a task is recorded when the task ends, with the task's outcome
// and time. Until the client asks about the task, the call counts as answered.

func taskID(object jsonrpc.Object) string { return truncate(gjson.Parse(object.Get("taskId")).Str) }

// followTask learns what the response to the request with this id says of a task.
func (r *Recorder) followTask(id string, result jsonrpc.Object, ending Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	request := r.waiting[idOf(id)]
	switch request.Method {
	case "tools/call":
		if result.Get("resultType") != `"task"` {
			result = jsonrpc.ParseObject(result.Get("task"))
		}
		if task := taskID(result); task != "" && len(r.tasks) < maxWaiting {
			if r.tasks == nil {
				r.tasks = map[string]Record{}
			}
			r.abandonTask(task) // where the id is used again
			r.tasks[task] = request.endedBy(ending)
			delete(r.waiting, idOf(id))
		}
	case "tasks/get":
		r.noteTaskState(request.task, result)
	case "tasks/result":
		if r.tasks[request.task].Outcome == Failed {
			ending.Outcome = Failed
		}
		r.finishTask(request.task, ending)
	}
}

func (r *Recorder) receivedTaskNotice(state jsonrpc.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteTaskState(taskID(state), state)
}

// noteTaskState ends a task whose state has its outcome. It needs r.mu.
func (r *Recorder) noteTaskState(task string, state jsonrpc.Object) {
	status := state.Get("status")
	result := state.Get("result")
	switch {
	case status == `"cancelled"`:
		r.finishTask(task, Record{Outcome: Cancelled})
	case status == `"failed"` && state.Get("error") != "":
		failure := gjson.Parse(state.Get("error"))
		code := r.masked(failure.Get("code").String())
		r.finishTask(task, Record{Outcome: Failed, Code: code, Error: r.errorLine(failure.Get("message").Str)})
	case status == `"failed"`: // its result, which may not say so, is yet to be fetched
		if call, found := r.tasks[task]; found {
			call.Outcome = Failed
			r.tasks[task] = call
		}
	case status == `"completed"` && result != "":
		ending := r.endingOf(jsonrpc.ParseObject(result))
		ending.Bytes = len(result)
		r.finishTask(task, ending)
	}
}

// noteTaskRequest learns that the client waits for a task, or has given it up. It needs r.mu.
func (r *Recorder) noteTaskRequest(request Record) {
	call, found := r.tasks[request.task]
	if request.Method == "tasks/cancel" {
		r.finishTask(request.task, Record{Outcome: Cancelled})
	} else if found && call.Outcome != Failed {
		call.Outcome = Unanswered
		r.tasks[request.task] = call
	}
}

// finishTask writes the record of the call that became this task. It needs r.mu.
func (r *Recorder) finishTask(task string, ending Record) {
	if call, found := r.tasks[task]; found {
		delete(r.tasks, task)
		r.write(call.endedBy(ending))
	}
}

// abandonTask is finishTask for a task whose end was not seen. It needs r.mu.
func (r *Recorder) abandonTask(task string) {
	if call := r.tasks[task]; call.Outcome == OK || call.Outcome == Failed {
		delete(r.tasks, task)
		r.write(call)
	}
	r.finishTask(task, Record{Outcome: Unanswered})
}

// abandonTasks needs r.mu.
func (r *Recorder) abandonTasks() {
	for _, task := range slices.Sorted(maps.Keys(r.tasks)) {
		r.abandonTask(task)
	}
}
