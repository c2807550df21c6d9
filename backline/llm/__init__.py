"""The language model: prompts, back ends, reranking and rationales."""
