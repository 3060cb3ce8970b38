package provider

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// Fallback is the provider at whose address a model of no known maker is looked for.
const Fallback = "openai"

// All are the providers that are built in. The variables after the first are LiteLLM's and LangChain's.
var All = []Provider{
	{
		Name: "anthropic", Default: "https://api.anthropic.com", Version: "/v1", Always: true, OwnLibrary: true,
		BaseVars: []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"}, KeyVars: []string{"ANTHROPIC_API_KEY"},
		Dialect: Dialect{API: Messages}, Sells: `^claude`,
	},
	{
		Name: "openai", Default: "https://api.openai.com/v1", Always: true, OwnLibrary: true,
		BaseVars: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, KeyVars: []string{"OPENAI_API_KEY"},
		Dialect: Dialect{StreamsUsageIfAsked: true}, Sells: `^(gpt-|chatgpt|codex|o\d)`, MediaRates: []string{"input audio"},
	},
	{
		Name: "gemini", Default: "https://generativelanguage.googleapis.com", Version: "/v1beta", OwnLibrary: true,
		BaseVars: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"}, KeyVars: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		Dialect: Dialect{API: Gemini, KeyInQuery: true}, Sells: `^gemini`,
		ListedAs: "google", AgentsName: "google", MediaRates: []string{"output image", "output video"},
	},
	{
		Name: "openrouter", Default: "https://openrouter.ai/api/v1",
		BaseVars: []string{"OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"}, KeyVars: []string{"OPENROUTER_API_KEY"},
		Dialect: Dialect{NestsEffort: true, StatesCost: true},
		Sells:   `/`, SellsAlone: `^(anthropic/|openai/(gpt-\d|o\d)|google/gemini|x-ai/|openrouter/)`,
	},
	{
		Name: "deepseek", Default: "https://api.deepseek.com",
		BaseVars: []string{"DEEPSEEK_BASE_URL", "DEEPSEEK_API_BASE"}, KeyVars: []string{"DEEPSEEK_API_KEY"},
		Dialect: Dialect{TakesNoSchema: true}, Sells: `^deepseek`, SellsAlone: `^deepseek-(chat|reasoner|flash|v4-(pro|flash))$`,
	},
	{
		Name: "moonshot", Default: "https://api.moonshot.ai/v1",
		BaseVars: []string{"MOONSHOT_BASE_URL", "MOONSHOT_API_BASE"}, KeyVars: []string{"MOONSHOT_API_KEY"},
		Dialect: Dialect{TakesNoSchema: true}, Sells: `^(kimi|moonshot)`, SellsAlone: `^moonshot-|^kimi-k3|-(latest|preview)$`,
		ListedAs: "moonshotai", AgentsName: "moonshotai",
	},
	{
		Name: "mistral", Default: "https://api.mistral.ai", Version: "/v1",
		BaseVars: []string{"MISTRAL_BASE_URL", "MISTRAL_API_BASE"}, KeyVars: []string{"MISTRAL_API_KEY"},
		Dialect: Dialect{RefusesStreamOptions: true, PDFAsDocument: true},
		Sells:   `^(open-)?(mistral|ministral|magistral|codestral|devstral|pixtral|mixtral)`, SellsAlone: `^open-|-(latest|\d{4})$`,
	},
	{
		Name: "groq", Default: "https://api.groq.com", Version: "/openai/v1",
		BaseVars: []string{"GROQ_BASE_URL", "GROQ_API_BASE"}, KeyVars: []string{"GROQ_API_KEY"},
		Programs: Programs{Signs: `api\.groq\.com|@ai-sdk/groq`, Strays: true},
	},
	{
		Name: "together", Default: "https://api.together.ai/v1",
		BaseVars: []string{"TOGETHER_BASE_URL", "TOGETHER_AI_API_BASE"}, KeyVars: []string{"TOGETHER_API_KEY", "TOGETHERAI_API_KEY"},
		Programs: Programs{Signs: `api\.together\.(ai|xyz)|@ai-sdk/togetherai`, Strays: true}, AgentsName: "togetherai",
	},
	{
		Name: "xai", Default: "https://api.x.ai/v1",
		BaseVars: []string{"XAI_BASE_URL", "XAI_API_BASE"}, KeyVars: []string{"XAI_API_KEY"},
		Programs: Programs{Signs: `api\.x\.ai|@ai-sdk/xai|xai_sdk`, Strays: true}, Sells: `^grok`, ListedAs: "x-ai",
	},
	{
		Name: "fireworks", Default: "https://api.fireworks.ai/inference/v1",
		BaseVars: []string{"FIREWORKS_API_BASE"}, KeyVars: []string{"FIREWORKS_API_KEY", "FIREWORKS_AI_API_KEY"},
		Programs: Programs{Signs: `api\.fireworks\.ai|@ai-sdk/fireworks|from fireworks\b`, Strays: true}, AgentsName: "fireworks-ai",
	},
	{
		Name: "cerebras", Default: "https://api.cerebras.ai", Version: "/v1",
		BaseVars: []string{"CEREBRAS_BASE_URL", "CEREBRAS_API_BASE"}, KeyVars: []string{"CEREBRAS_API_KEY"},
		Programs: Programs{Signs: `api\.cerebras\.ai|@ai-sdk/cerebras`, Strays: true},
	},
	{
		Name: "ollama", Default: "http://localhost:11434", Version: "/v1",
		Own: Own{AddressVars: []string{"OLLAMA_HOST"}, Keyless: true},
	},
	{
		Name: "vllm", Default: "http://localhost:8000", Version: "/v1", KeyVars: []string{"VLLM_API_KEY"},
		Own: Own{AddressVars: []string{"VLLM_BASE_URL", "HOSTED_VLLM_API_BASE"}, Keyless: true},
	},
	{
		Name: "lmstudio", Default: "http://localhost:1234", Version: "/v1", KeyVars: []string{"LM_STUDIO_API_KEY"},
		Own: Own{AddressVars: []string{"LM_STUDIO_API_BASE"}, Keyless: true},
	},
	{
		Name: "azure", Version: "/openai/v1", PricedAs: []string{"openai"},
		BaseVars: []string{"AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"}, KeyVars: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"},
		Own: Own{KeyHeader: "Api-Key"},
		// Node's client takes OpenAI's variable over its own endpoint, or throws.
		Programs: Programs{SignVars: []string{"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"}, Signs: `Azure\w*OpenAI`, Displaces: "OPENAI_BASE_URL"},
	},
	{
		Name: "vertex", Default: "https://aiplatform.googleapis.com", Version: "/v1", Always: true, PricedAs: []string{"gemini", "anthropic"},
		BaseVars: []string{"ANTHROPIC_VERTEX_BASE_URL"},
		// Google's own client forgets its project once it is given an address, so its variable is not set.
		Own: Own{AddressVars: []string{"GOOGLE_VERTEX_BASE_URL"}, settle: settleVertex},
		Programs: Programs{
			SignVars: []string{"GOOGLE_GENAI_USE_VERTEXAI"},
			Signs:    `(?i:vertex_?ai)|google-vertex|anthropic-sdk-go.*/vertex`, Strays: true, HostFor: vertexHost,
		},
		Dialect: Dialect{API: Gemini, PublishesModels: true},
	},
	{
		Name: "bedrock", KeyVars: []string{"AWS_BEARER_TOKEN_BEDROCK"}, ListedAs: "aws",
		Own: Own{AddressVars: []string{"AWS_BEDROCK_BASE_URL"}, KeyHeader: "Authorization", settle: settleBedrock},
		// Its clients sign the address, or read a stream that is not text.
		Programs: Programs{
			SignVars: []string{"AWS_BEARER_TOKEN_BEDROCK", "CLAUDE_CODE_USE_BEDROCK"},
			Signs:    `bedrock-(runtime|sdk|mantle)|(Anthropic|Chat)Bedrock|BedrockOpenAI|["']bedrock/|amazon-bedrock`, Strays: true,
		},
	},
}

// defaultPaths go after a provider's default address for one variable. LiteLLM needs this one to continue a given prefix.
var defaultPaths = map[string]string{"DEEPSEEK_API_BASE": "/beta"}

func settleVertex(p *Provider, model string, getenv func(string) string) {
	if strings.HasPrefix(model, "claude") {
		p.API = Messages
		p.AddressVars = append(slices.Clone(p.BaseVars), p.AddressVars...)
	}
	p.BaseVars = nil
	project := First(getenv, "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")
	if project == "" {
		p.KeyVars, p.KeyHeader = []string{"GOOGLE_API_KEY"}, "X-Goog-Api-Key"
		return
	}
	location := cmp.Or(First(getenv, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"), "global")
	p.Scope = "/projects/" + url.PathEscape(project) + "/locations/" + url.PathEscape(location)
	p.Default = "https://" + vertexHost(p.Scope+"/")
	p.KeyVars, p.KeyHeader = []string{"GOOGLE_OAUTH_ACCESS_TOKEN"}, "Authorization"
	p.KeyCommand = "gcloud auth print-access-token"
}

var vertexLocation = lazyregexp.New(`/locations/([a-z0-9-]+)/`)

func vertexHost(path string) string {
	switch match := vertexLocation.FindStringSubmatch(path); {
	case match == nil || match[1] == "global":
		return "aiplatform.googleapis.com"
	case !strings.Contains(match[1], "-"): // several regions, such as us
		return "aiplatform." + match[1] + ".rep.googleapis.com"
	default:
		return match[1] + "-aiplatform.googleapis.com"
	}
}

var awsRegion = lazyregexp.New(`^[a-z0-9-]+$`)

func settleBedrock(p *Provider, model string, getenv func(string) string) {
	region := awsRegion.FindString(First(getenv, "AWS_REGION", "AWS_DEFAULT_REGION"))
	host := "https://bedrock-mantle." + cmp.Or(region, "us-east-1") + ".api.aws"
	p.Default = host + "/openai/v1"
	if strings.Contains(model, "anthropic.") {
		p.API, p.Default = Messages, host+"/anthropic"
		p.AddressVars = []string{"ANTHROPIC_BEDROCK_MANTLE_BASE_URL"}
	}
}
