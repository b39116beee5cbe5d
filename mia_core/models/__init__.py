"""The audit of a trained model. Each way in makes scores; `trial.py` judges them."""
