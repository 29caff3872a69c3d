package spec

// shapeTable has what a server may send. A row gives a shape, the revisions that the
// row holds for, and members. The rows of one shape add up, and other members are free.
//
//	name:TYPE          a required member
//	name?:TYPE         an optional one
//	+Shape             that shape's members too
//	name=value:Shape   that shape's too, if the member has this value; it must have one of those listed
//	name?=value:Shape  the same, and also if the member is absent
//
// A TYPE is a shape, a type that scalars.go knows, 'one,of,these', []TYPE for an array,
// {}TYPE for an object's values, or TYPE|TYPE, which a leading [] covers as a whole.
// A result's shape is named after its method, and an error's after its code. That of
// a request or a notification has a > before the method.
const shapeTable = `
Message  ..  jsonrpc:'2.0'
Request  ..  id:id
Failure  ..  error:Error
Error    ..  code:integer message:string

-32021       2026-07..         data:Lacking
Lacking      ..                requiredCapabilities:Needs
Needs        ..                roots?:object sampling?:SamplingUse elicitation?:Modes
Needs        ..                experimental?:{}object extensions?:{}object
SamplingUse  ..                context?:object tools?:object
Modes        ..                form?:object url?:object
-32022       2026-07..         data:Unsupported
Unsupported  ..                supported:[]string requested:string
-32042       2025-11..2025-11  data:Visits
Visits       ..                elicitations:[]Visit
Visit        ..                mode:'url' +URLQuestion

Result      ..         _meta?:ResultMeta
Result      2026-07..  resultType:string
ResultMeta  ..         +Meta
ResultMeta  2026-07..  io.modelcontextprotocol/serverInfo?:Implementation
Cached      2026-07..  ttlMs:count cacheScope:'public,private'
Page        ..         +Result +Cached nextCursor?:string
Extensible  2025-06..  _meta?:Meta
Named       ..         name:string
Named       2025-06..  title?:string
Icons       2025-11..  icons?:[]Icon
Icon        ..         src:uri mimeType?:string sizes?:[]string theme?:'light,dark'
Entry       ..         +Named +Icons +Extensible description?:string

initialize       ..2025-11         +Result +Opening protocolVersion:string serverInfo:Implementation
server/discover  2026-07..         +Result +Opening +Cached supportedVersions:[]string
Opening          ..                capabilities:Capabilities instructions?:string
Implementation   ..                +Named +Icons version:string
Implementation   2025-11..         description?:string websiteUrl?:uri
Capabilities     ..                tools?:Changing prompts?:Changing resources?:Subscribable
Capabilities     ..                logging?:object experimental?:{}object
Capabilities     2025-03..         completions?:object
Capabilities     2025-11..2025-11  tasks?:Tasks
Capabilities     2026-07..         extensions?:{}object
Changing         ..                listChanged?:boolean
Subscribable     ..                +Changing subscribe?:boolean
Tasks            ..                list?:object cancel?:object requests?:TaskRequests
TaskRequests     ..                tools?:TaskTools
TaskTools        ..                call?:object

tools/list    ..                +Page tools:[]Tool
Tool          ..                +Entry inputSchema:ObjectSchema
Tool          2025-03..         annotations?:Hints
Tool          2025-06..2025-11  outputSchema?:ObjectSchema
Tool          2025-11..2025-11  execution?:Execution
Tool          2026-07..         outputSchema?:Schema
Schema        2025-11..         $schema?:string
ObjectSchema  ..                +Schema type:'object'
ObjectSchema  ..2025-11         properties?:{}object required?:[]string
Hints         ..                title?:string readOnlyHint?:boolean destructiveHint?:boolean
Hints         ..                idempotentHint?:boolean openWorldHint?:boolean
Execution     ..                taskSupport?:'forbidden,optional,required'
tools/call    ..                +Result +Outcome
Outcome       ..                content:[]Content isError?:boolean
Outcome       2025-06..2025-11  structuredContent?:object

Content      ..         type=text:Text type=image:Media type=resource:Embedded
Content      2025-03..  type=audio:Media
Content      2025-06..  type=resource_link:Resource
Text         ..         +Annotated +Extensible text:string
Media        ..         +Annotated +Extensible data:base64 mimeType:string
Embedded     ..         +Annotated +Extensible resource:TextFile|BlobFile
Annotated    ..         annotations?:Annotations
Annotations  ..         audience?:[]'user,assistant' priority?:fraction
Annotations  2025-06..  lastModified?:string

resources/list            ..  +Page resources:[]Resource
resources/templates/list  ..  +Page resourceTemplates:[]Template
resources/read            ..  +Result +Cached contents:[]TextFile|BlobFile
Resource                  ..  +Entry +Annotated uri:uri mimeType?:string size?:integer
Template                  ..  +Entry +Annotated uriTemplate:string mimeType?:string
File                      ..  +Extensible uri:uri mimeType?:string
TextFile                  ..  +File text:string
BlobFile                  ..  +File blob:base64

prompts/list         ..  +Page prompts:[]Prompt
Prompt               ..  +Entry arguments?:[]Argument
Argument             ..  +Named description?:string required?:boolean
prompts/get          ..  +Result description?:string messages:[]PromptMessage
PromptMessage        ..  role:'user,assistant' content:Content
completion/complete  ..  +Result completion:Completion
Completion           ..  values:[]string total?:integer hasMore?:boolean

tasks/get     2025-11..2025-11  +Result +Task
tasks/cancel  2025-11..2025-11  +Result +Task
tasks/list    2025-11..2025-11  +Page tasks:[]Task
NewTask       ..                +Result task:Task
Task          ..                taskId:string status:'working,input_required,completed,failed,cancelled'
Task          ..                statusMessage?:string createdAt:string lastUpdatedAt:string
Task          ..                ttl:integer|null pollInterval?:integer

subscriptions/listen  2026-07..  resultType:string _meta:ListenMeta
ListenMeta            ..         +ResultMeta io.modelcontextprotocol/subscriptionId:id

>notifications/message                     ..                params:Log
>notifications/progress                    ..                params:Progress
>notifications/cancelled                   ..                params:Cancelled
>notifications/tools/list_changed          ..                params?:Notice
>notifications/prompts/list_changed        ..                params?:Notice
>notifications/resources/list_changed      ..                params?:Notice
>notifications/resources/updated           ..                params:Updated
>notifications/tasks/status                2025-11..2025-11  params:TaskNotice
>notifications/elicitation/complete        2025-11..2025-11  params:Visited
>notifications/subscriptions/acknowledged  2026-07..         params:Acknowledged

Notice        ..                _meta?:NoticeMeta
NoticeMeta    ..                +Meta
NoticeMeta    2026-07..         io.modelcontextprotocol/subscriptionId?:id
Log           ..                +Notice logger?:string data:any
Log           ..                level:'debug,info,notice,warning,error,critical,alert,emergency'
Progress      ..                +Notice progressToken:id progress:number total?:number
Progress      2025-03..         message?:string
Cancelled     ..                +Notice reason?:string
Cancelled     ..2025-06         requestId:id
Cancelled     2025-11..2025-11  requestId?:id
Cancelled     2026-07..         requestId:id
Updated       ..                +Notice uri:uri
TaskNotice    ..                +Notice +Task
Visited       ..                elicitationId:string
Acknowledged  ..                +Notice notifications:Filter
Filter        ..                toolsListChanged?:boolean promptsListChanged?:boolean
Filter        ..                resourcesListChanged?:boolean resourceSubscriptions?:[]string

>ping                    ..2025-11  params?:Asking
>roots/list              ..         params?:Roots
>sampling/createMessage  ..         params:Sampling
>elicitation/create      2025-06..  params:Question
InputRequired            ..         +Result inputRequests?:{}Input requestState?:string
Input                    ..         method=roots/list:>roots/list method=elicitation/create:>elicitation/create
Input                    ..         method=sampling/createMessage:>sampling/createMessage

Asking       ..2025-11         _meta?:AskingMeta
AskingMeta   ..                +Meta progressToken?:id
Roots        ..                +Asking
Roots        2026-07..         +Extensible
Deferrable   2025-11..2025-11  task?:TaskWish
TaskWish     ..                ttl?:integer
Sampling     ..                +Asking +Deferrable messages:[]Turn maxTokens:integer systemPrompt?:string
Sampling     ..                includeContext?:'none,thisServer,allServers' temperature?:number
Sampling     ..                stopSequences?:[]string metadata?:object modelPreferences?:Preferences
Sampling     2025-11..         tools?:[]Tool toolChoice?:ToolChoice
ToolChoice   ..                mode?:'auto,required,none'
Preferences  ..                hints?:[]ModelHint costPriority?:fraction speedPriority?:fraction
Preferences  ..                intelligencePriority?:fraction
ModelHint    ..                name?:string
Turn         ..                role:'user,assistant'
Turn         ..2025-06         content:Sample
Turn         2025-11..         +Extensible content:Sample|[]Sample
Sample       ..                type=text:Text type=image:Media
Sample       2025-03..         type=audio:Media
Sample       2025-11..         type=tool_use:ToolUse type=tool_result:ToolResult
ToolUse      ..                +Extensible id:string name:string input:object
ToolResult   ..                +Extensible +Outcome toolUseId:string

Question      ..2025-06  +FormQuestion
Question      2025-11..  mode?=form:FormQuestion mode=url:URLQuestion
FormQuestion  ..         +Asking +Deferrable message:string requestedSchema:Form
URLQuestion   ..         +Asking +Deferrable message:string url:url
URLQuestion   ..2025-11  elicitationId:string
Form          ..         +Schema type:'object' properties:{}Field required?:[]string
Field         ..         title?:string description?:string type=number:Number type=integer:Number type=boolean:Flag
Field         ..2025-06  type=string:Line|Choice
Field         2025-11..  type=string:Line|Choice|TitledChoice type=array:Choices
Number        ..         minimum?:number maximum?:number
Number        2025-11..  default?:number
Flag          ..         default?:boolean
Line          ..         minLength?:integer maxLength?:integer format?:'email,uri,date,date-time'
Line          2025-11..  default?:string
Choice        ..         enum:[]string
Choice        ..2025-06  enumNames?:[]string
Choice        2025-11..  default?:string
TitledChoice  ..         oneOf:[]Option default?:string
Choices       ..         items:Items|TitledItems minItems?:integer maxItems?:integer default?:[]string
Items         ..         type:'string' enum:[]string
TitledItems   ..         anyOf:[]Option
Option        ..         const:string title:string
`
