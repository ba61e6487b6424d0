"""The sample organization and its chat, which exist only under `notewell serve`."""
