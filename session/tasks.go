package session

import (
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// tasksExtension names tasks in the modern era. In 2025-11-25 they are part of the core.
const tasksExtension = metaPrefix + "tasks"

// ErrNoTask is Detach's error for a tool that cannot run as a task. Nothing was called.
var ErrNoTask = errors.New("the tool cannot run as a task")

// ErrTaskCancelled is wrapped by the error for a task that someone else cancelled.
var ErrTaskCancelled = errors.New("was cancelled")

// ErrTaskFailed is wrapped by the error for a task that failed, and whose result does not say so.
var ErrTaskFailed = errors.New("failed")

// OffersTasks reports whether the server declared that it can run a call as a task.
func (s *Session) OffersTasks() bool {
	if _, v := s.current(); v.modern {
		return s.offersExtension(tasksExtension)
	}
	return s.offers("tasks.requests.tools.call")
}

// Detach is Call for a caller that does not wait for a task. It returns the task's
// id and the server's description of it. A server may answer at once all the same;
// the id is then "", and the result is the tool's.
func (s *Session) Detach(ctx context.Context, name, args string) (result Result, taskID string, err error) {
	params, err := callParams(name, args)
	if err == nil {
		params, err = s.askingForTask(ctx, params, "required", "optional")
	}
	if err != nil {
		return Result{}, "", err
	}
	_, v := s.current()
	if !s.OffersTasks() || s.imitates() || !v.modern && params.Get("task") == "" {
		return Result{}, "", ErrNoTask
	}
	result, created, err := s.startCall(ctx, params)
	return result, created.Get("taskId").Str, err
}

// callTool makes a tools/call, and follows the task that it may become.
func (s *Session) callTool(ctx context.Context, params jsonrpc.Object) (Result, error) {
	if params.Get("task") != "" { // a caller that asks for a task by itself also follows it
		return s.request(ctx, "tools/call", params)
	}
	params, err := s.askingForTask(ctx, params, "required")
	if err != nil {
		return Result{}, err
	}
	result, created, err := s.startCall(ctx, params)
	if err != nil || !created.Exists() {
		return result, err
	}
	return s.follow(ctx, created)
}

// startCall makes a tools/call, and also returns the task that it created, if any.
func (s *Session) startCall(ctx context.Context, params jsonrpc.Object) (Result, gjson.Result, error) {
	result, err := s.request(ctx, "tools/call", params)
	var created gjson.Result
	_, v := s.current()
	switch {
	case v.modern && result.Get("resultType").Str == "task":
		created = result.Result
	case params.Get("task") != "" && result.Get("task").IsObject():
		created = result.Get("task")
	}
	if created.Exists() && created.Get("taskId").Str == "" {
		return Result{}, gjson.Result{}, badResult("it made a task of the call, but gave no taskId string")
	}
	return result, created, err
}

// askingForTask adds to the params of a call what makes it a task in the legacy era,
// if the tool's taskSupport is among those. That must be known beforehand, since a call is never repeated.
func (s *Session) askingForTask(ctx context.Context, params jsonrpc.Object, among ...string) (jsonrpc.Object, error) {
	if _, v := s.current(); v.modern || s.imitates() || !s.OffersTasks() {
		return params, nil
	}
	tool, _, err := s.Tool(ctx, gjson.Parse(params.Get("name")).Str)
	if err != nil && !isReply(err) { // a server that will not list may still be called
		return nil, err
	}
	if slices.Contains(among, tool.Get("execution.taskSupport").Str) {
		params = append(slices.Clip(params), jsonrpc.Member{Name: "task", Value: "{}"})
	}
	return params, nil
}

// imitates reports whether the session has another client's capabilities, to which tasks are not added.
func (s *Session) imitates() bool {
	return s.options.Identity.Capabilities != "" && !s.options.Identity.AddsTasks
}

// capabilitiesFor returns what a request of the modern era declares.
func (s *Session) capabilitiesFor(method string) jsonrpc.Object {
	declared := s.capabilities()
	isNeeded := method == "tools/call" || namesTask(method)
	// While server/discover waits, the server is still being recorded.
	if s.options.Identity.Capabilities == "" && (isNeeded || method != "server/discover" && s.listsWithTasks()) {
		declareExtension(&declared, tasksExtension)
	}
	return declared
}

func (s *Session) listsWithTasks() bool {
	return !s.options.ListsWithoutTasks && s.offersExtension(tasksExtension)
}

// withoutTasks keeps a modern server from making a task of a call, unless params declare otherwise.
func (s *Session) withoutTasks(params jsonrpc.Object) jsonrpc.Object {
	const key = metaPrefix + "clientCapabilities"
	meta := jsonrpc.ParseObject(params.Get("_meta"))
	if _, v := s.current(); v.modern && meta.Get(key) == "" {
		meta.Set(key, s.capabilities().String())
		params.Set("_meta", meta.String())
	}
	return params
}

// namesTask reports whether a method is about the one task in its params.
func namesTask(method string) bool {
	return method == "tasks/get" || method == "tasks/update" || method == "tasks/cancel"
}

// withRelatedTask gives the answer to a legacy server's request the task that the request names.
func withRelatedTask(answer string, params gjson.Result) string {
	const key = metaPrefix + "related-task"
	related := params.Get("_meta." + gjson.Escape(key))
	if !related.Exists() || answer == "" {
		return answer
	}
	result := jsonrpc.ParseObject(answer)
	meta := jsonrpc.ParseObject(result.Get("_meta"))
	meta.Set(key, related.Raw)
	result.Set("_meta", meta.String())
	return result.String()
}
