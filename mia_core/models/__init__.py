"""The audit of a trained model. Each way in makes scores, and all are judged alike."""
