// Package vocabulary holds the words by which programmers commonly name lists,
// switches and checks. A name may suggest what something is for; whether it
// works is always decided from the code. It is not a public API.
package vocabulary

// Lists and switches.
var (
	Allows = term(`allow(ed|list(ed)?|lists)?|white ?list(ed)?|permitted|approved|trusted|safe|read ?only`)
	Denies = term(`(deny|block|black)(list(ed)?)?|denied|blocked|forbidden|banned|disallowed|prohibited|restricted|dangerous|unsafe|destructive|protected`)
	Switch = term(`allow\w*|white ?list\w*|(un)?restrict\w*|(un)?safe\w*|strict\w*|enforc\w*|validat\w*|sandbox\w*|yolo|trust\w*|check\w*|(in)?secur\w*|` +
		`confine\w*|guard\w*|polic(y|ies)|approv\w*|confirm\w*|permi\w*|bypass\w*|danger\w*|verif\w*|read ?only|roots?|jail\w*|virtual mode|` +
		`deny\w*|denied|block(ed|list)|auto (run|accept|execute)|consent|shield\w*|protect\w*|ssrf`)
	ListName    = term(`allowed|(allow|white|deny|block|black) ?list(ed)?|permitted|denied|blocked|forbidden|banned|disallowed|prohibited|restricted|dangerous|protected`)
	Restriction = term(`read ?only|safe mode|requires? (approval|confirmation)|restrict to \w+`)
	Harmless    = term(`retry|retries|cache|caching|log|logs|logging|cors|origins?|headers?|methods|models?|tools?|users?|channels?|chats?|senders?|ids|mime|` +
		`keys|fields|params|values|types|roles|tags|words|chars|message|msg|error|reason|count|description|prompt|help|flag|env`)
)

// Capabilities.
var (
	Commands = term(`commands?|cmds?|exec|executables?|binar(y|ies)|programs?|shell|bash|subprocess(es)?`)
	Command  = term(`(shell |bash |raw |full )?(command|cmd)( (line|str|string|text))?`)
	Files    = term(`paths?|dirs?|director(y|ies)|folders?|roots?|writes?|read ?only|workspace`)
	Folder   = term(`dirs?|director(y|ies)|folders?|roots?|base|work ?(space|dir)|cwd|sandbox|allowed|home`)
	Network  = term(`hosts?|domains?|urls?|network|internet|egress`)
	Code     = term(`imports?|modules?|builtins?|functions|packages`)
)

// Functions.
var (
	Validator = term(`validate|valid|check|ensure|verify|assert|require|enforce|guard|confine|allow(s|ed)?|permit(s|ted)?|safe|unsafe|dangerous|` +
		`blocked|denied|forbidden|authori[sz]e|within|inside|sanitize|sensitive|protected|restricted`)
	Approval = term(`confirm|(ask|prompt)( \w+)? (user|human|permission|confirm\w*|approval|consent)|(request|require|get|await|wait for|check)( \w+)? ` +
		`(approval|confirmation|consent)|request( \w+)? permissions?|(permissions?|approvals?|approver)( service| manager)? (request|ask)|` +
		`approve|(user|human) (approves|confirms|approval|confirmation)`)
	Protection   = term(`allow(s|ed)?|permit(s|ted)?|(un)?safe|dangerous|blocked|denied|forbidden|sensitive|protected|restricted|credentials?|confine|policy|security|sandbox`)
	Target       = term(`paths?|commands?|cmd|urls?|hosts?|access|executables?|argv`)
	PolicyType   = term(`polic(y|ies)|config\w*|cfg|settings?|options|security|sandbox|permissions?|approvals?|rules|profile`)
	SecurityType = term(`(security|sandbox|permissions?|access|exec|execution|command|shell) (config\w*|policy|settings|rules)`)
	Changes      = term(`write\w*|remove\w*|unlink|rmtree|rmdir|rename|move|mkdir\w*|makedirs|create|copy\w*|truncate`)
	Serialises   = term(`(un)?marshal\w*|decode|encode|dumps?|parse|load|save|bind|json|yaml`)
	Consent      = term(`approv\w*|confirm\w*|consent|ask|prompt`)
	Existence    = term(`exists?|existing|installed|found`)
	AnyText      = term(`is|names?|ids?|identifiers?|inputs?|values?|args?|arguments?|params?|parameters?|text|string|str|user|sql|shell|git|no|not|flags?|options?|refs?|k8s|resource`)
	Envelope     = term(`header|session|extra`)
	Program      = term(`ls|cat|echo|pwd|head|tail|wc|grep|date|whoami|uname|df|du|ps|which|uptime|free|stat|tree|aws|az|gcloud|ping`)
	Validating   = term(`base (model|settings)`)
	Platform     = term(`sys platform|os name|platform system|runtime goos`)
	Waiver       = term(`un(sandboxed|safe|restricted|confined)|insecure|dangerous\w*`)
	Refusal      = term(`fail|abort|raise|deny|reject|refuse|die|fatal|panic|error`)
	Dialer       = term(`dial( tls)?( context)?|control( context)?`)
	AsksFirst    = term(`(needs?|requires?) (user )?(approval|confirmation)|approval (required|mode)`)
	Carrier      = term(`builtins|typing|collections|pathlib|ast|json|map|any|requests?|messages?|calls?|params|args|arguments|inputs?|actions?`)
	WebPackage   = term(`net http|gin|labstack echo|gofiber`)
	Unattended   = term(`approval mode|permission mode|full auto|yolo|auto approve`)
	CommonMethod = term(`write( string)?|close|string|error|flush`)
	Clause       = term(`((and|or) )?(where|having)( or)?|filter|exclude|expr|column( expr)?|set|(\w+ )?join|prefix|suffix|order by clause`)
	Binding      = term(`values|vals|set map|filter by|(bind ?)?params`)
	Filler       = term(`in|to|for|and|under|file|read|safety|request`)
	Lookup       = term(`(lookup|find|search)( .*)?`)
	Tooling      = term(`tools?|toolkits?|toolsets?|skills?|plugins?|sandbox(es)?|executors?|interpreters?|mcp`)
)

// Entries of a denylist that show what it is meant to keep out.
var (
	HarmfulCommand = term(`rm|sudo|su|mkfs|dd|shutdown|reboot|curl|wget|chmod|chown|kill|killall|nc|eval|del|format|passwd|ssh`)
	HarmfulCode    = term(`import|eval|exec|open|os|sys|subprocess|builtins|globals|class|subclasses|getattr|compile|system`)
)

// The parts of a home-made tool.
var (
	ToolType       = term(`tools?|tool\d|tool ?kit|tool ?set|tool base`)
	ToolNoun       = term(`tool(s|\d| ?kit| ?set)?( (spec|def|definition|handler|func|fn|function|entry|info|descriptor|registration|config|impl))?( (with|from|for|if|to) .*)?`)
	ToolMethod     = term(`apply|tool (func|fn|function)`)
	Callable       = term(`func|fn|function`)
	Hook           = term(`on|before|after|pre|post|errors?|failure|approv\w*|confirm\w*|valid\w*|check|enabled|cache|format\w*|render\w*|init|close|cleanup`)
	FromFunction   = term(`from (func|fn|function|callable|defaults)`)
	Descriptor     = term(`definition|declaration|info|spec|specification`)
	ProtocolMethod = term(`initiali[sz]ed?|ping|shutdown|notifications?|tools list|list tools|webhook|http`)
	ArgumentObject = term(`(raw |tool )?(args|arguments|params|parameters|input)( (json|raw))?`)
	ActionType     = term(`action|skill`)
	Work           = term(`jobs?|workflows?|migrations?`)
	NotATool       = term(`command|cmd|agent|task|workflow|job|step|chain|node`)
	ToolList       = term(`tools|tool (functions|map|handlers)|function map|available (functions|tools)`)
	ToolDecorator  = term(`((register|agent|mcp|function|llm|ai|as|define|add) )?tool|tool (function|call|spec)|(ai|kernel|llm|openai) function`)
	ToolDefinition = term(`(get |to |as )?(tool|function|openai|anthropic) (definition|spec|schema|info|declaration)`)
	RunMethod      = term(`(a|async |do |invokable |stream |streamable )?(run|execute|exec|call|invoke|forward|handle|handler|use)( (tool|async|impl|sync|stream|with context))?`)
	Description    = term(`(get |tool )?(description|desc)`)
	Schema         = term(`(get |tool )?((input|args?|arguments?|params?|parameters?|json) schema|schema|parameters|inputs|definition|declaration|info|spec|specification)`)
	Handler        = term(`(tool )?(handler|handle|fn|func|function|callable|callback|execute|executor|exec|run|call|invoke|impl|implementation|coroutine|entrypoint)( (fn|func))?`)
	Dispatch       = term(`dispatch|execute|exec|run|call|invoke|handle|route`)
	HandlerName    = term(`handle|handler`)
	Arguments      = term(`args|arguments|params|parameters`)
	Register       = term(`register|add|new|define|create|make|wrap`)
)
