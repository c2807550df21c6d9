"""The pitch, in metres. A window is shifted so that the goal under attack is at GOAL_X_M."""

LENGTH_M = 105.0
WIDTH_M = 68.0
GOAL_X_M = LENGTH_M / 2
GOAL_HALF_WIDTH_M = 3.66
BOX_DEPTH_M = 16.5
BOX_HALF_WIDTH_M = 20.16
