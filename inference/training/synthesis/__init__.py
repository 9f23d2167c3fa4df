"""Makes training pictures look like the field: public fire photographs are close-ups, and drones see specks."""
