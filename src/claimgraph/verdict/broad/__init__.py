"""A claim that draws on many sentences, as those of summaries and chatbots do, is read against them all at once."""
