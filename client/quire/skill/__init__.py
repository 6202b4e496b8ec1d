"""The skill that teaches an agent to use Quire."""
