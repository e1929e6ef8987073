"""Select, order and run cases, and turn what was judged into results that are safe to show."""
