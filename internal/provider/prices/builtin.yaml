# Dollars for a million tokens, or a thousand searches, at the date in builtInName.
# The figures were looked up in Pydantic's genai-prices. Models with the same price share an anchor.
anthropic:
  claude-haiku-4-5: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2, web_search: 10}
  claude-sonnet-5: &sonnet {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, web_search: 10}
  claude-sonnet-4-6: *sonnet
  claude-sonnet-4-5:
    <<: *sonnet
    above: {200000: {input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5, cache_write_1h: 12}}
  claude-sonnet-4: *sonnet
  claude-opus-5: &opus {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, web_search: 10}
  claude-opus-4-8: *opus
  claude-opus-4-7: *opus
  claude-opus-4-6: *opus
  claude-opus-4-5: *opus
  claude-opus-4-1: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30, web_search: 10}
  claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20, web_search: 10}

openai:
  gpt-5.6-sol:
    {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25, above: {272000: {input: 10, output: 45, cache_read: 1, cache_write: 12.5}}}
  gpt-5.6-terra:
    {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5, above: {272000: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}}}
  gpt-5.6-luna:
    {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25, above: {272000: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}}}
  gpt-5.5: {input: 5, output: 30, cache_read: 0.5}
  gpt-5.5-pro: {input: 30, output: 180}
  gpt-5.4: {input: 2.5, output: 15, cache_read: 0.25, above: {272000: {input: 5, output: 22.5, cache_read: 0.5}}}
  gpt-5.4-mini: {input: 0.75, output: 4.5, cache_read: 0.075}
  gpt-5.4-nano: {input: 0.2, output: 1.25, cache_read: 0.02}
  gpt-5.2: &gpt52 {input: 1.75, output: 14, cache_read: 0.175}
  gpt-5.3-codex: *gpt52
  gpt-5: &gpt5 {input: 1.25, output: 10, cache_read: 0.125}
  gpt-5.1: *gpt5
  gpt-5-mini: {input: 0.25, output: 2, cache_read: 0.025}
  gpt-5-nano: {input: 0.05, output: 0.4, cache_read: 0.005}
  gpt-4.1: {input: 2, output: 8, cache_read: 0.5}
  gpt-4.1-mini: {input: 0.4, output: 1.6, cache_read: 0.1}
  gpt-4.1-nano: {input: 0.1, output: 0.4, cache_read: 0.025}
  gpt-4o: {input: 2.5, output: 10, cache_read: 1.25}
  gpt-4o-mini: {input: 0.15, output: 0.6, cache_read: 0.075}
  o3: {input: 2, output: 8, cache_read: 0.5}
  o4-mini: {input: 1.1, output: 4.4, cache_read: 0.275}

gemini:
  gemini-3.7-flash: &flash
    {input: 0.75, output: 3.75, cache_read: 0.075, from: {"2027-01-01": {input: 1.5, output: 7.5, cache_read: 0.15}}}
  gemini-3.6-flash: *flash
  gemini-3.5-flash: {input: 1.5, output: 9, cache_read: 0.15}
  gemini-3.5-flash-lite: {input: 0.3, output: 2.5, cache_read: 0.03}
  gemini-3.1-pro-preview: {input: 2, output: 12, cache_read: 0.2, above: {200000: {input: 4, output: 18, cache_read: 0.4}}}
  gemini-3.1-flash-lite: {input: 0.25, output: 1.5, cache_read: 0.025}
  gemini-3-flash-preview: {input: 0.5, output: 3, cache_read: 0.05}
  gemini-2.5-pro: {input: 1.25, output: 10, cache_read: 0.125, above: {200000: {input: 2.5, output: 15, cache_read: 0.25}}}
  gemini-2.5-flash: {input: 0.3, output: 2.5, cache_read: 0.03}
  gemini-2.5-flash-lite: {input: 0.1, output: 0.4, cache_read: 0.01}

deepseek:
  deepseek-v4-pro: {input: 0.435, output: 0.87, cache_read: 0.003625}
  deepseek-v4-flash: {input: 0.14, output: 0.28, cache_read: 0.0028}

moonshot:
  kimi-k3: {input: 3, output: 15, cache_read: 0.3}
  kimi-k2.7-code: {input: 0.95, output: 4, cache_read: 0.19}
  kimi-k2.6: {input: 0.95, output: 4, cache_read: 0.16}
  kimi-k2.5: {input: 0.6, output: 3, cache_read: 0.1}

mistral:
  mistral-large-2512: {input: 0.5, output: 1.5, cache_read: 0.05}
  mistral-small-2603: {input: 0.15, output: 0.6, cache_read: 0.015}
  ministral-14b-2512: {input: 0.2, output: 0.2, cache_read: 0.02}
  devstral-2512: {input: 0.4, output: 2, cache_read: 0.04}
  codestral-2508: {input: 0.3, output: 0.9, cache_read: 0.03}
