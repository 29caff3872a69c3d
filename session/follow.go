package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

const (
	defaultPoll = 500 * time.Millisecond
	// minPoll and maxPoll bound the interval that a server asks for.
	minPoll = 50 * time.Millisecond
	maxPoll = time.Minute
	// maxFailedPolls is how many polls in a row may find an HTTP server unavailable.
	maxFailedPolls = 3
)

// The statuses of a task.
const (
	taskWorking    = "working"
	taskNeedsInput = "input_required"
	taskCompleted  = "completed"
	taskFailed     = "failed"
	taskCancelled  = "cancelled"
)

// task is a call that the server runs in the background.
type task struct {
	session *Session
	version version
	id      string

	// The server's latest word on it.
	status, message string
	interval        time.Duration
}

// follow waits for the result of a task. If it gives up, it cancels the task.
func (s *Session) follow(ctx context.Context, created gjson.Result) (Result, error) {
	conn, v := s.current()
	t := &task{session: s, version: v, id: created.Get("taskId").Str, interval: defaultPoll}
	t.note(created)
	await := t.awaitLegacy
	if v.modern {
		await = t.awaitModern
	}
	result, err := await(ctx)
	if err == nil {
		return result, t.checkResult(result.Result)
	}
	_, hasExited := errors.AsType[*transport.ExitError](err)
	if !hasExited && !t.hasEnded() {
		t.cancel()
	}
	if t.isUnavailable(ctx, err) {
		s.warn(topic.Task(t.id), "lost touch with task "+t.id+", whose last status was "+t.status)
	}
	if ctx.Err() != nil {
		err = explainTimeout(context.Cause(ctx), "task "+t.id, conn)
	}
	return Result{}, err
}

// checkResult keeps a task from passing for a success that it was not.
func (t *task) checkResult(result gjson.Result) error {
	kind := result.Get("resultType").Str
	isTaskAgain := !result.Get("content").Exists() && result.Get("task.taskId").Exists()
	switch {
	case isTaskAgain, t.version.modern && kind != "" && kind != "complete":
		return badResult("task %s has ended, but its result is not complete", t.id)
	case t.status == taskFailed && !result.Get("isError").Bool():
		said := result.Get("content.0.text").Str
		return fmt.Errorf("task %s %w%s", t.id, ErrTaskFailed, strings.TrimSuffix(t.describe("")+"\n"+said, "\n"))
	}
	return checkInvocationResult(t.version, "tools/call", result)
}

// awaitModern polls until the task has ended, and answers each of its questions once.
func (t *task) awaitModern(ctx context.Context) (Result, error) {
	answered := map[string]bool{}
	for isDue := t.status != taskWorking; ; isDue = false {
		state, err := t.poll(ctx, isDue)
		switch {
		case err != nil:
			return Result{}, err
		case t.status == taskNeedsInput:
			if err := t.answer(ctx, state.Get("inputRequests"), answered); err != nil {
				return Result{}, err
			}
		case t.hasEnded():
			return t.outcome(state)
		}
	}
}

func (t *task) answer(ctx context.Context, asked gjson.Result, answered map[string]bool) error {
	isAnswered := func(question jsonrpc.Member) bool { return answered[question.Name] }
	answers, err := t.session.answerAll(ctx, slices.DeleteFunc(jsonrpc.ParseObject(asked.Raw), isAnswered))
	if err != nil || answers == nil {
		return err
	}
	for _, answer := range answers {
		answered[strings.Clone(answer.Name)] = true
	}
	_, err = t.request(ctx, "tasks/update", jsonrpc.Member{Name: "inputResponses", Value: answers.String()})
	return err
}

// outcome returns what the last state of a modern task holds.
func (t *task) outcome(state Result) (Result, error) {
	result := state.Get("result")
	failure := state.Get("error")
	switch {
	case t.status == taskCancelled:
		return Result{}, t.cancelledError()
	case t.status == taskCompleted && result.Exists():
		return Result{result, jsonrpc.ParseObject(state.Original).Get("result")}, nil
	case t.status == taskFailed && failure.IsObject():
		code := failure.Get("code").Int()
		return Result{}, &jsonrpc.Error{Code: code, Message: failure.Get("message").Str, Data: failure.Get("data").Raw}
	}
	return Result{}, badResult("task %s has %s, but its result or error is missing", t.id, t.describe(t.status))
}

// awaitLegacy polls until the task has ended or has a question, and then asks for its
// result. That request brings the questions, and stays open while polling goes on.
func (t *task) awaitLegacy(ctx context.Context) (Result, error) {
	for t.status != taskNeedsInput && !t.hasEnded() {
		if _, err := t.poll(ctx, false); err != nil {
			return Result{}, err
		}
	}
	if t.status == taskCancelled {
		return Result{}, t.cancelledError()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	polling, stopPolling := context.WithCancel(ctx)
	polled := make(chan struct{})
	go func() {
		defer close(polled)
		// If a poll fails, the request for the result says whether that matters.
		for !t.hasEnded() {
			if _, err := t.poll(polling, false); err != nil {
				return
			}
		}
		if t.status == taskCancelled {
			stop(t.cancelledError())
		}
	}()
	result, err := t.read(ctx, "tasks/result")
	stopPolling()
	<-polled
	if err == nil && !t.hasEnded() && !result.Get("isError").Bool() {
		last, stopLast := context.WithTimeout(ctx, cancelGrace)
		defer stopLast()
		_, _ = t.poll(last, true) // only its status may say that it failed; without that, the result stands
	}
	refusal, isRefusal := errors.AsType[*jsonrpc.Error](err)
	if isRefusal && t.status == taskFailed && !strings.Contains(refusal.Message, t.message) {
		t.session.warn(topic.Task(t.id), "task "+t.id+" "+t.describe(taskFailed))
	}
	if isRefusal && !t.hasEnded() {
		t.status = taskFailed // the error is its result, so there is nothing to cancel
	}
	return result, err
}

// poll asks for the task's state, after its interval unless isDue.
func (t *task) poll(ctx context.Context, isDue bool) (Result, error) {
	if !isDue {
		t.pause(ctx)
	}
	state, err := t.read(ctx, "tasks/get")
	if refusal, isRefusal := errors.AsType[*jsonrpc.Error](err); isRefusal && refusal.Code == jsonrpc.CodeInvalidParams {
		// As it is, that error would be taken for one about the call's arguments.
		return Result{}, fmt.Errorf("the server has lost task %s, so the call may have run: %s", t.id, refusal.Message)
	}
	if err != nil {
		return Result{}, err
	}
	t.note(state.Result)
	if t.status != taskWorking && t.status != taskNeedsInput && !t.hasEnded() {
		return Result{}, badResult("task %s has the unknown status %q", t.id, t.status)
	}
	return state, nil
}

// read makes a request that changes nothing, and so may be made again.
func (t *task) read(ctx context.Context, method string) (Result, error) {
	for failures := 0; ; failures++ {
		result, err := t.request(ctx, method)
		if failures == maxFailedPolls || !t.isUnavailable(ctx, err) {
			return result, err
		}
		sleep(ctx, firstRoundPause<<failures)
	}
}

// isUnavailable reports whether err is a failure of HTTP that may pass.
func (t *task) isUnavailable(ctx context.Context, err error) bool {
	if reply, isReply := errors.AsType[*transport.ReplyError](err); isReply {
		return reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests
	}
	_, isUnreachable := errors.AsType[*transport.ConnectError](err)
	_, isBroken := errors.AsType[net.Error](err)
	isCut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return ctx.Err() == nil && t.session.server.Transport == transport.HTTP && (isUnreachable || isBroken || isCut)
}

// pause waits for the task's interval, or until the server has news. It is no wait for an answer.
func (t *task) pause(ctx context.Context) {
	release := t.session.clock.hold()
	defer release()
	sleep(ctx, minPoll)
	select {
	case <-time.After(t.interval - minPoll):
	case <-t.session.taskNews:
	case <-ctx.Done():
	}
}

// noteTaskNews ends the pause of a task that no longer just works.
func (s *Session) noteTaskNews(params gjson.Result) {
	if params.Get("status").Str == taskWorking {
		return
	}
	select {
	case s.taskNews <- struct{}{}:
	default: // news that has not been taken yet says as much
	}
}

// note records the task's state, and reports a change.
func (t *task) note(state gjson.Result) {
	key := "pollInterval"
	if t.version.modern {
		key = "pollIntervalMs"
	}
	if asked := state.Get(key); asked.Type == gjson.Number {
		t.interval = time.Duration(min(max(asked.Num, 0), float64(maxPoll.Milliseconds()))) * time.Millisecond
	}
	status := state.Get("status").Str
	message := state.Get("statusMessage").Str
	if onTask := t.session.options.OnTask; onTask != nil && (status != t.status || message != t.message) {
		onTask(t.id, status, message)
	}
	t.status = status
	t.message = message
}

func (t *task) hasEnded() bool {
	return t.status == taskCompleted || t.status == taskFailed || t.status == taskCancelled
}

// describe adds the task's status message to text.
func (t *task) describe(text string) string { return strings.TrimSuffix(text+": "+t.message, ": ") }

func (t *task) cancelledError() error {
	return fmt.Errorf("task %s %w%s", t.id, ErrTaskCancelled, t.describe(""))
}

// cancel stops the task, or else warns that it may go on.
func (t *task) cancel() {
	err := errors.New("the server does not declare tasks.cancel")
	if t.version.modern || t.session.offers("tasks.cancel") {
		ctx, stop := context.WithTimeout(context.Background(), cancelGrace)
		defer stop()
		_, err = t.request(ctx, "tasks/cancel")
		if hasCode(err, jsonrpc.CodeInvalidParams) { // which mostly says that it has ended, or is gone
			state, _ := t.request(ctx, "tasks/get")
			if status := state.Get("status").Str; status != taskWorking && status != taskNeedsInput {
				return
			}
		}
	}
	if err != nil {
		t.session.warn(topic.Task(t.id), fmt.Sprintf("task %s was not cancelled, and may go on: %v", t.id, err))
	}
}

func (t *task) request(ctx context.Context, method string, more ...jsonrpc.Member) (Result, error) {
	params := append(jsonrpc.Object{{Name: "taskId", Value: jsonrpc.Quote(t.id)}}, more...)
	return t.session.exchange(ctx, t.version, call{method: method, params: params})
}
