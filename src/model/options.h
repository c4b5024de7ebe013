/* What the caller of the model chooses. */
#pragma once

enum wait_origin { FROM_WAKING, FROM_WAKEUP, FROM_TIMER };

struct model_options {
	enum wait_origin origin;
	/* Optional; called now and then during a pass. */
	void (*progress)(void *owner, float done);
	void *owner;
};
