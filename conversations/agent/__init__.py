"""What the model is told, and what is done with its replies.

profile      what kind of turn this is: endpoint, prompt, tools, budgets
loop         the agent loop; `planned` stands in for the model
context      one request, from `prompts` and `history`
follow_ups, titles, summaries   the jobs of the `light_model`
"""
