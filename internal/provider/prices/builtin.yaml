# Dollars for a million tokens, or a thousand searches, at builtInDate. The figures were looked up in
# Pydantic's genai-prices and in public copies of the providers' pricing pages.
# Models with the same price share an anchor.
anthropic:
  claude-haiku-5-5:
    {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2, web_search: 10,
     above: {100000: {input: 0.5, output: 2.5, cache_read: 0.05, cache_write: 0.625, cache_write_1h: 1}}}
  claude-haiku-4-5: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2, web_search: 10}
  claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4, web_search: 10}
  claude-sonnet-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, cache_write_1h: 4, web_search: 10}
  claude-sonnet-4-6: &sonnet {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, web_search: 10}
  claude-sonnet-4-5:
    <<: *sonnet
    above: {200000: {input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5, cache_write_1h: 12}}
  claude-sonnet-4: *sonnet
  claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8, web_search: 10}
  claude-opus-5: &opus {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10, web_search: 10}
  claude-opus-4-8: *opus
  claude-opus-4-7: *opus
  claude-opus-4-6: *opus
  claude-opus-4-5: *opus
  claude-opus-4-1: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30, web_search: 10}
  claude-fable-5-2: {input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16, web_search: 10}
  claude-fable-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, cache_write_1h: 20, web_search: 10}
  claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20, web_search: 10}

openai:
  gpt-6.2-astra:
    {input: 8, output: 40, cache_read: 0.4, cache_write: 10, above: {272000: {input: 16, output: 60, cache_read: 0.8, cache_write: 20}}}
  gpt-6.2-sol: &sol
    {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, above: {272000: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}}}
  gpt-6.1-sol: *sol
  gpt-6.1-terra:
    {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25, above: {272000: {input: 2, output: 7.5, cache_read: 0.1, cache_write: 2.5}}}
  gpt-6-astra:
    {input: 10, output: 50, cache_read: 1, cache_write: 12.5, above: {272000: {input: 20, output: 75, cache_read: 2, cache_write: 25}}}
  gpt-6-sol:
    {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, above: {272000: {input: 4, output: 15, cache_read: 0.4, cache_write: 5}}}
  gpt-6-luna:
    {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, above: {272000: {input: 0.2, output: 0.75, cache_read: 0.02, cache_write: 0.25}}}
  gpt-5.6-sol: # a promotion, announced until 2026-11-30 with no price for after it
    {input: 4, output: 20, cache_read: 0.4, cache_write: 5, above: {272000: {input: 8, output: 30, cache_read: 0.8, cache_write: 10}}}
  gpt-5.6-terra:
    {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5, above: {272000: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}}}
  gpt-5.6-luna:
    {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25, above: {272000: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}}}
  gpt-5.5:
    {input: 5, output: 30, cache_read: 0.5, above: {272000: {input: 10, output: 45, cache_read: 1}}}
  gpt-5.5-pro: &pro
    {input: 30, output: 180, above: {272000: {input: 60, output: 270}}}
  gpt-5.4-pro: *pro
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
  gpt-4o-2024-05-13: {input: 5, output: 15}
  gpt-4o-mini: {input: 0.15, output: 0.6, cache_read: 0.075}
  o3: {input: 2, output: 8, cache_read: 0.5}
  o3-mini: {input: 1.1, output: 4.4, cache_read: 0.55}
  o4-mini: {input: 1.1, output: 4.4, cache_read: 0.275}
  gpt-audio: {input: 2.5, output: 10, input_audio: 32, output_audio: 64}
  gpt-audio-mini: {input: 0.6, output: 2.4, input_audio: 10, output_audio: 20}

gemini:
  gemini-3.7-flash: &flash
    {input: 0.75, output: 3.75, cache_read: 0.075, from: {"2027-01-01": {input: 1.5, output: 7.5, cache_read: 0.15}}}
  gemini-3.8-flash: *flash
  gemini-3.6-flash: *flash
  gemini-3.5-flash: {input: 1.5, output: 9, cache_read: 0.15}
  gemini-3.5-flash-lite: {input: 0.3, output: 2.5, cache_read: 0.03}
  gemini-3.1-pro-preview: {input: 2, output: 12, cache_read: 0.2, above: {200000: {input: 4, output: 18, cache_read: 0.4}}}
  gemini-3.1-flash-lite: {input: 0.25, output: 1.5, cache_read: 0.025, input_audio: 0.5, cache_read_audio: 0.05}
  gemini-3-flash-preview: {input: 0.5, output: 3, cache_read: 0.05, input_audio: 1, cache_read_audio: 0.1}
  gemini-2.5-pro: {input: 1.25, output: 10, cache_read: 0.125, above: {200000: {input: 2.5, output: 15, cache_read: 0.25}}}
  gemini-2.5-flash: {input: 0.3, output: 2.5, cache_read: 0.03, input_audio: 1, cache_read_audio: 0.1}
  gemini-2.5-flash-lite: {input: 0.1, output: 0.4, cache_read: 0.01, input_audio: 0.3, cache_read_audio: 0.03}
  gemini-2.5-flash-image: {input: 0.3, output: 2.5, output_image: 30}
  gemini-3-pro-image-preview: {input: 2, output: 12, output_image: 120}
  gemini-3.1-flash-image-preview: {input: 0.5, output: 3, output_image: 60}

deepseek:
  deepseek-v4-pro:
    {input: 0.66, output: 1.98, cache_read: 0.022, peak: {hours: &peak [1, 2, 3, 6, 7, 8, 9], input: 1.32, output: 3.96, cache_read: 0.044}}
  deepseek-flash: &deepseek-flash
    {input: 0.15, output: 0.6, cache_read: 0.003, peak: {hours: *peak, input: 0.3, output: 1.2, cache_read: 0.006}}
  deepseek-v4-flash: *deepseek-flash

moonshot:
  kimi-k3.1-pro: {input: 2, output: 10, cache_read: 0.2}
  kimi-k3: {input: 3, output: 15, cache_read: 0.3, cache_write_1h: 6}
  kimi-k2.7-code: {input: 0.95, output: 4, cache_read: 0.19}
  kimi-k2.6: {input: 0.95, output: 4, cache_read: 0.16}
  kimi-k2.5: {input: 0.6, output: 3, cache_read: 0.1}

mistral:
  mistral-large-latest: {input: 0.7, output: 2.1, cache_read: 0.07}
  mistral-large-2512: {input: 0.5, output: 1.5, cache_read: 0.05}
  mistral-medium-latest: {input: 1.5, output: 7.5, cache_read: 0.15}
  mistral-small-latest: &small {input: 0.15, output: 0.6, cache_read: 0.015}
  mistral-small-2603: *small
  ministral-14b-latest: &ministral {input: 0.2, output: 0.2, cache_read: 0.02}
  ministral-14b-2512: *ministral
  ministral-8b-latest: {input: 0.15, output: 0.15, cache_read: 0.015}
  ministral-3b-latest: {input: 0.1, output: 0.1, cache_read: 0.01}
  devstral-2512: {input: 0.4, output: 2, cache_read: 0.04}
  codestral-latest: &codestral {input: 0.3, output: 0.9, cache_read: 0.03}
  codestral-2508: *codestral
